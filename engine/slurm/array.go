package slurm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/rs/zerolog"

	"colieeflow/engine"
)

// An Array is the tasks of one Folder. Its caller must keep other commands from following the same folder.
type Array struct {
	Cluster *Cluster
	Folder  Folder
	Resources
	// Name is for people, and Work picks the job's Handler.
	Name, Work string
	// Secret is the one of the cluster's Secrets that the jobs need, if any.
	Secret string
	// Harvest, if set, takes what the tasks have recorded so far. It is called
	// now and then, and once more at the end. Its error ends the array.
	Harvest func() error

	tasks []task
	// fresh is the time before which a listing of the queue says nothing new.
	fresh time.Time
	// troubled is when Slurm stopped taking our commands.
	troubled time.Time
	said     map[string]bool
}

type task struct {
	// job is "" while the task is to be submitted.
	job     string
	tries   int
	outcome *Outcome
	// completed is when the task was first seen to have ended well, with no outcome yet.
	completed time.Time
}

const (
	// fileLag is how long a file written on another machine may take to appear. NFS caches for 60 s.
	fileLag = 90 * time.Second
	// patience is how long Slurm may be down, or its queue full.
	patience = 2 * time.Hour
	// cancelWait is how long cancelled jobs are given to record their last items.
	cancelWait = 10 * time.Second
)

func (a *Array) prepare() error {
	if a.tasks != nil {
		return nil
	}
	inputs, err := a.Folder.tasks()
	a.tasks, a.said = make([]task, len(inputs)), map[string]bool{}
	return err
}

// alive returns the folder's tasks that are in the queue now.
func (a *Array) alive() ([]listing, error) {
	listings, _, err := a.Cluster.queue.list(time.Now())
	tag := a.folderTag()
	return slices.DeleteFunc(slices.Clone(listings), func(l listing) bool { return !l.alive() || !strings.Contains(l.name, tag) }), err
}

// Attach looks for the jobs that an earlier command left on the folder, and
// reports whether Run will follow any. It cancels those of another program.
func (a *Array) Attach(ctx context.Context) (bool, error) {
	if err := a.prepare(); err != nil {
		return false, err
	}
	alive, err := a.alive()
	if err != nil {
		return false, err
	}
	if slices.ContainsFunc(alive, func(l listing) bool { return !strings.HasSuffix(l.name, a.programTag()) }) {
		zerolog.Ctx(ctx).Warn().Msgf("%s: job %s runs another build of colieeflow", a.Name, alive[0].job)
		a.cancel(ctx)
		alive = nil
	}
	for _, l := range alive {
		if l.task < len(a.tasks) {
			a.tasks[l.task] = task{job: l.job, tries: 1}
			a.sayOnce(ctx, "reattached to job %s", l.job)
		}
	}
	for i := range a.tasks {
		// What made it fail may have been mended since.
		var o Outcome
		if ReadMessage(a.Folder.outcome(i), &o) != nil || o.Error == "" {
			continue
		}
		if err := os.Remove(a.Folder.outcome(i)); err != nil {
			return false, err
		}
	}
	if len(alive) > 0 {
		a.fresh = time.Now()
	}
	return len(alive) > 0, nil
}

// Run returns each task's outcome. It submits the tasks that have none and are
// not in the queue. After an error, or when ctx ends, it cancels the rest.
func (a *Array) Run(ctx context.Context) ([]Outcome, error) {
	err := a.prepare()
	if err == nil {
		err = a.writeScript()
	}
	for done := false; err == nil && !done; {
		if done, err = a.advance(ctx); err == nil && !done {
			err = engine.Sleep(ctx, a.Cluster.Poll/10)
		}
	}
	if err == nil {
		outcomes := make([]Outcome, len(a.tasks))
		for i, t := range a.tasks {
			outcomes[i] = *t.outcome
		}
		return outcomes, nil
	}
	// A dropped connection is no wish to stop the work.
	if cause := context.Cause(ctx); cause == nil || !strings.HasPrefix(cause.Error(), syscall.SIGHUP.String()) {
		a.cancel(ctx)
	}
	_ = a.harvest() // the first error is the one to report
	return nil, err
}

func (a *Array) writeScript() error {
	program, err := a.Cluster.program(a.Folder)
	if err != nil {
		return err
	}
	return Write(a.Folder.Path("job.sh"), []byte(a.script(program)))
}

func (a *Array) harvest() error {
	if a.Harvest == nil {
		return nil
	}
	return a.Harvest()
}

// advance looks at the queue, then the outcomes, then the records: each is
// complete by the time that the one before says that a task has ended.
func (a *Array) advance(ctx context.Context) (done bool, err error) {
	var listings []listing
	var listErr error
	// A new array has nothing to look for.
	first := a.fresh.IsZero()
	due := !first && time.Since(a.fresh) >= a.Cluster.Poll
	if due {
		listings, a.fresh, listErr = a.Cluster.queue.list(time.Now().Add(-a.Cluster.Poll))
	}
	if err := cmp.Or(a.readOutcomes(), a.harvest(), context.Cause(ctx)); err != nil {
		return false, err
	}
	switch {
	case !slices.ContainsFunc(a.tasks, func(t task) bool { return t.outcome == nil }):
		return true, nil
	case listErr != nil:
		return false, a.endure(ctx, listErr)
	case !first && !due:
		return false, nil
	}
	if err := a.review(ctx, listings); err != nil {
		return false, err
	}
	return false, a.submit(ctx)
}

func (a *Array) readOutcomes() error {
	// Listing the folder, unlike asking for a name, makes NFS look again.
	entries, err := os.ReadDir(string(a.Folder))
	if err != nil {
		return err
	}
	there := map[string]bool{}
	for _, e := range entries {
		there[a.Folder.Path(e.Name())] = true
	}
	for i := range a.tasks {
		t, path := &a.tasks[i], a.Folder.outcome(i)
		if t.outcome != nil || !there[path] {
			continue
		}
		o := new(Outcome)
		if err := ReadMessage(path, o); errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return err
		}
		if t.outcome, o.Log = o, a.logPath(o.Job, i); o.Error != "" {
			return o.failure(fmt.Sprintf("in the Slurm job %s_%d, whose log is %s", o.Job, i, o.Log))
		}
	}
	return nil
}

// review marks for submission the tasks that have left the queue with no outcome.
func (a *Array) review(ctx context.Context, listings []listing) error {
	listed, tag := map[int]listing{}, a.folderTag()
	for _, l := range listings {
		// A submission that timed out may have been taken all the same.
		if strings.Contains(l.name, tag) && l.task < len(a.tasks) &&
			(l.job == a.tasks[l.task].job || a.tasks[l.task].job == "" && l.alive() && strings.HasSuffix(l.name, a.programTag())) {
			listed[l.task] = l
		}
	}
	for i := range a.tasks {
		t, l := &a.tasks[i], listed[i]
		if l.state == "COMPLETED" && t.completed.IsZero() {
			t.completed = time.Now()
		}
		switch how := strings.ToLower(cmp.Or(l.state, "gone from the queue")); {
		case l.alive():
			if t.job = l.job; l.state == "PENDING" && l.reason != "None" {
				a.sayOnce(ctx, "job %s is waiting: %s", l.job, l.reason)
			}
		case t.outcome != nil || t.job == "" || time.Since(t.completed) < fileLag:
		case t.tries > a.Retries:
			log := a.logPath(t.job, i)
			return fmt.Errorf("the Slurm job %s_%d ended with no result (%s) on try %d of %[4]d; its log is %s%s", t.job, i, how, t.tries, log, logTail(log))
		default:
			zerolog.Ctx(ctx).Warn().Msgf("%s: job %s_%d ended with no result (%s), and is submitted again", a.Name, t.job, i, how)
			*t = task{tries: t.tries}
		}
	}
	return nil
}

func (a *Array) submit(ctx context.Context) error {
	var wanted []int
	for i, t := range a.tasks {
		if t.outcome == nil && t.job == "" {
			wanted = append(wanted, i)
		}
	}
	if len(wanted) == 0 {
		a.troubled = time.Time{}
		return nil
	}
	job, err := a.sbatch(wanted)
	if a.fresh = time.Now(); err != nil && passing.MatchString(err.Error()) {
		return a.endure(ctx, err)
	} else if err != nil {
		return err
	}
	for _, i := range wanted {
		a.tasks[i].job, a.tasks[i].tries = job, a.tasks[i].tries+1
	}
	a.troubled = time.Time{}
	zerolog.Ctx(ctx).Info().Str("step", a.Name).Str("job", job).Int("tasks", len(wanted)).Msg("submitted")
	return nil
}

// endure returns an error once Slurm has refused our commands for too long.
func (a *Array) endure(ctx context.Context, err error) error {
	if a.troubled.IsZero() {
		a.troubled = time.Now()
		zerolog.Ctx(ctx).Warn().Msgf("%s: trying again for up to %s: %v", a.Name, patience, err)
	}
	if time.Since(a.troubled) > patience {
		return fmt.Errorf("%w after waiting %s for Slurm: %w", engine.ErrStopped, patience, err)
	}
	return nil
}

func (a *Array) sayOnce(ctx context.Context, format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !a.said[text] {
		a.said[text] = true
		zerolog.Ctx(ctx).Info().Msg(a.Name + ": " + text)
	}
}

// cancel ends the folder's jobs, and waits a little for them to go.
func (a *Array) cancel(ctx context.Context) {
	alive, err := a.alive()
	var jobs []string
	for _, l := range alive {
		jobs = append(jobs, l.job)
	}
	if jobs = slices.Compact(slices.Sorted(slices.Values(jobs))); len(jobs) > 0 {
		_, err = call(os.Environ(), "scancel", jobs...)
	}
	if err != nil {
		zerolog.Ctx(ctx).Warn().Msgf("%s: its jobs may still be running: %v", a.Name, err)
		return
	}
	if len(jobs) > 0 {
		zerolog.Ctx(ctx).Info().Msgf("%s: cancelled job %s", a.Name, strings.Join(jobs, ", "))
	}
	for wait := 250 * time.Millisecond; len(alive) > 0 && wait < cancelWait/2; wait *= 2 {
		time.Sleep(wait)
		alive, _ = a.alive()
	}
}

// Idle reports whether the folder has no job in the queue, and so can be removed.
func (a *Array) Idle() bool {
	alive, err := a.alive()
	return err == nil && len(alive) == 0
}
