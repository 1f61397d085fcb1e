package refract

import "github.com/refract/refract/internal/target/services"

// Libraries that may crash, such as libLLVM, are kept in copies of the running
// program. Such a copy does its work here, and never reaches main.
func init() { services.Main() }
