package protocol

// The optional features of commands.
const (
	// FeatureRaw is ExecParams.Raw.
	FeatureRaw = "raw"
	// FeatureDirectories is ExecParams.Workdir and ExecResult.Cwd. With it,
	// OpenParams.Cwd is also where a plain session's commands start.
	FeatureDirectories = "directories"
	// FeatureJobs is ExecParams.Background, ExecResult.Job and OpJob.
	FeatureJobs = "jobs"
	// FeatureToolLimits says that the terminal tool bounds timeouts and output. It
	// is ExecParams.ToolTimeout, ExecResult.TotalChars and ExecResult.FullOutputPath.
	FeatureToolLimits = "tool-limits"
	// FeatureAgentVariables says that the variables which name the agent and its
	// session are the implementation's, and no part of the shell's state.
	FeatureAgentVariables = "agent-variables"
	// FeatureProfiles is Session.ProfileHome.
	FeatureProfiles = "profiles"
)

// ExecParams runs a bash command in a sandbox that is open, as the terminal tool does.
type ExecParams struct {
	Session
	Command string `json:"command"`
	Stdin   []byte `json:"stdin,omitempty"`
	// TimeoutSeconds of 0 leaves the configured timeout in force.
	TimeoutSeconds int `json:"timeout_seconds,omitempty"`
	// Raw goes below the terminal tool, to the sandbox itself: for stdin, "&",
	// exact bytes, and the suite's own observations.
	Raw bool `json:"raw,omitempty"`
	// Workdir is the directory for this command alone.
	Workdir string `json:"workdir,omitempty"`
	// Background starts the command as a managed job, and does not wait for it.
	Background bool `json:"background,omitempty"`
	// ToolTimeout replaces TimeoutSeconds. It goes to the tool as it is, even 0.
	ToolTimeout *int `json:"tool_timeout,omitempty"`
}

// ExecResult is a command's outcome. A status other than 0 is no error.
type ExecResult struct {
	// Output is stdout and stderr, merged in any order.
	Output []byte `json:"output"`
	Status int    `json:"status"`
	// Cwd is the directory that the tool says the command has moved to.
	Cwd string `json:"cwd,omitempty"`
	// Job is the id of the job that Background started.
	Job string `json:"job,omitempty"`
	// TotalChars is the length of an output that the tool has shortened, and
	// FullOutputPath the host's file that has all of it.
	TotalChars     int    `json:"total_chars,omitempty"`
	FullOutputPath string `json:"full_output_path,omitempty"`
}

// OpJob is what the process tool does with managed jobs.
const OpJob Op = "job"

// The actions of OpJob, each with the fields of JobResult that it fills.
const (
	JobList = "list" // Jobs
	JobPoll = "poll" // Running, and Status once it has ended
	JobWait = "wait" // as JobPoll, after the job's end
	JobLog  = "log"  // Output
	JobKill = "kill" // none
)

// JobParams names a job of the session, except for JobList.
type JobParams struct {
	Session
	Action string `json:"action"`
	Job    string `json:"job,omitempty"`
}

// JobResult is what the implementation says of its jobs.
type JobResult struct {
	Jobs    []string `json:"jobs,omitempty"`
	Running bool     `json:"running,omitempty"`
	Status  int      `json:"status,omitempty"`
	Output  []byte   `json:"output,omitempty"`
}
