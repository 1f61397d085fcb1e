package proc

// An excerpt keeps the start and the end of a stream, as a program that floods
// its output says last what went wrong.
type excerpt struct {
	room       int
	head, tail []byte
}

func (e *excerpt) Write(p []byte) (int, error) {
	half := e.room / 2
	first := min(len(p), half-len(e.head))
	e.head, e.tail = append(e.head, p[:first]...), append(e.tail, p[first:]...)
	if len(e.tail) > e.room {
		e.tail = append(e.tail[:0], e.tail[len(e.tail)-half:]...)
	}
	return len(p), nil
}

func (e *excerpt) bytes() []byte {
	if extra := len(e.tail) - e.room/2; extra > 0 {
		e.tail = e.tail[extra:]
	}
	return append(e.head, e.tail...)
}
