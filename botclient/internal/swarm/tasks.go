package swarm

import "context"

// tasks are the running tasks of one session. A context weighs nearly a
// kilobyte once it has been waited on, so a session has one only while they run.
type tasks struct {
	running int
	ctx     context.Context
	cancel  context.CancelFunc
}

// Go runs a task that may block, on a goroutine of its own. The func that the task returns is
// then called on the loop, even after the session, and may start another. ctx ends with the
// session, or as soon as the session has no task left.
func (s *Session) Go(task func(ctx context.Context) (then func())) {
	if s.tasks == nil {
		ctx, cancel := context.WithCancel(context.Background())
		s.tasks = &tasks{ctx: ctx, cancel: cancel}
	}
	if s.Ended() {
		s.cancelTasks()
	}
	s.tasks.running++
	s.loop.tasks++
	ctx := s.tasks.ctx
	go func() {
		then := task(ctx)
		s.loop.completions <- func() {
			then()
			s.taskDone()
		}
	}()
}

func (s *Session) taskDone() {
	s.tasks.running--
	if s.tasks.running == 0 {
		s.cancelTasks()
		s.tasks = nil
	}
}

func (s *Session) cancelTasks() {
	if s.tasks != nil {
		s.tasks.cancel()
	}
}
