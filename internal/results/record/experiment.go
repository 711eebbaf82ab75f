package record

// SideParam is the parameter that holds the name of a result's side in an experiment.
const SideParam = "side"

// Experiment is what `gobench ab` launched, and how its launches are to be judged.
type Experiment struct {
	Sides []Side `json:"sides"`
	// Rounds has, for each finished round, each side's place in Record.Parts. The discarded round is not in it.
	Rounds [][]int `json:"rounds"`
	Metric string  `json:"metric,omitempty"`
	Margin float64 `json:"margin"`
	// Level is the part of the error rate that the stopping rule leaves for the judgement of these rounds.
	Level float64 `json:"level"`
}

// Side is one of the command lines of an experiment.
type Side struct {
	Name    string   `json:"name"`
	Command []string `json:"command"` // with the variables that were typed in front of it
}
