module github.com/refract/refract

go 1.26.8
