package target

// Refused returns the outcome of a tool that calls its input wrong.
func Refused(message, rule, log string) Outcome {
	return Outcome{Faults: []Fault{{Kind: Refusal, Message: message, Rule: rule, Log: log}}, Log: log}
}
