package native

import "errors"

// OpenArgument loads the library whose path is a worker's one argument.
func OpenArgument(args []string) (*Library, error) {
	if len(args) != 1 {
		return nil, errors.New("need the path of one library")
	}
	return Open(args[0])
}
