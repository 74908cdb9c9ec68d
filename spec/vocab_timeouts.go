package spec

import "time"

// The bounds that contracts state. No flag changes them.
const (
	openBound        = 45 * time.Second
	exitBound        = 20 * time.Second
	killedOwnerBound = 10 * time.Second
	stopGrace        = 10 * time.Second
	// slowStop is just inside the grace, so a shorter wait at exit shows.
	slowStop = 9 * time.Second
)

// How long a barrier waits for something that a sound implementation may never
// do. They are not scaled either: held too long, a call would run into the
// implementation's own timeout.
const (
	rivalWait   = 2 * time.Second
	barrierWait = 5 * time.Second
)

// The suite's own waits, which Facts.TimeoutScale stretches. A passing check
// leaves each as soon as its condition holds.
const (
	replyWait      = 90 * time.Second
	backgroundWait = 15 * time.Second
	signalWait     = 5 * time.Second
)

const (
	// enginePoll paces conditions that cost a call to the engine, and
	// localPoll those that the harness answers from memory.
	enginePoll = 25 * time.Millisecond
	localPoll  = 5 * time.Millisecond
	// slowPoll paces those that cost a request to the agent.
	slowPoll = 200 * time.Millisecond
)

// youngMargin keeps a young orphan young while a busy machine gets to it. An
// old one needs almost none, since time only makes it older.
const (
	youngMargin = 30 * time.Second
	oldMargin   = 2 * time.Second
)
