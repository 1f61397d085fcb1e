package form

// An Origin says what a value is to the person who wrote the code. For a pointer it
// describes what that points to.
type Origin struct {
	Name string
	Role Role
}

// A Role is a kind of origin.
type Role uint8

// The roles.
const (
	Computed    Role = iota // by the program, although the analysis may have lost track of how
	Outside                 // an argument, memory, or the result of code that is elsewhere
	ThreadIndex             // a coordinate that is 0 in the first thread of any launch
	LaunchSize
)

// Name gives values their origin, and returns them.
func (b *Builder) Name(lanes Lanes, name string, role Role) Lanes {
	for _, v := range lanes {
		b.f.Origins[v] = Origin{name, role}
	}
	return lanes
}
