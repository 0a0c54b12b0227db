package model

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"

	"colieeflow/engine"
)

// A child is the backend that speaks JSON lines to a process: the user's
// command, or our own worker.
type child struct {
	role     *Role
	device   *device
	ceilings sync.Map // by operation
	// deaths counts those since the last reply. The device's slot guards both.
	deaths  int
	replied bool
}

// mostDeaths lets a batch of 256 be split down to the item that kills the process.
const mostDeaths = 12

func (c *child) settings(j *job) settings {
	r := c.role
	return settings{
		Name: r.source(), Revision: cmp.Or(j.identity.commit, r.Revision), Device: r.Device,
		Dtype: r.Dtype, Pooling: r.Pooling, MaxLength: r.MaxLength, Layers: r.Layers, Extra: json.RawMessage(r.Extra),
	}
}

func (c *child) tenant(j *job) string {
	return j.identity.digest.String() + j.Weights.digest() + c.role.Device + c.role.Command.Dir
}

func (c *child) open(ctx context.Context, j *job) (release func(), err error) {
	if j.Weights != nil { // a Slurm job is told the folder instead
		if j.weightsDir, err = j.Weights.folder(ctx); err != nil {
			return nil, err
		}
	}
	return c.device.acquire(ctx, c.tenant(j))
}

// workerBatch is large, because the worker makes its own batches by length.
// Each size is about what a kill may cost.
var workerBatch = map[string]int{"embed": 256, "score": 128, "chat": 16}

func (c *child) batching(j *job) batching {
	size := 32
	if c.role.Backend == Local {
		size = cmp.Or(workerBatch[j.Name], size)
	}
	return batching{
		items: cmp.Or(c.role.Batch, j.Batch, size), longestFirst: true, slots: c.device.slot,
		ceiling: shared(&c.ceilings, j.Name, func() *atomic.Int64 { return new(atomic.Int64) }),
	}
}

func (c *child) process(ctx context.Context, j *job) (*process, error) {
	program := c.tenant(j)
	if c.role.Backend == Local {
		// Our worker frees one model before it loads the next, which saves importing torch again.
		program = "worker " + c.role.Python
	}
	return c.device.run(program, func() (*process, error) { return c.start(ctx, j) })
}

func (c *child) start(ctx context.Context, j *job) (*process, error) {
	// The identity may be hours old, and new code must not answer under it.
	now := c.role.identify(engine.WithStore(ctx, engine.Store(ctx)))
	if now.err != nil {
		return nil, now.err
	}
	if now.digest != j.identity.digest {
		return nil, errors.New("its files changed during the run: run the command again")
	}
	command := c.role.Command
	if c.role.Backend == Local {
		var err error
		if command, err = workerCommand(ctx, c.role.Python); err != nil {
			return nil, err
		}
	}
	return startProcess(ctx, command, true, "")
}

func (c *child) send(ctx context.Context, j *job, items []item) ([]result, error) {
	req := request{Op: j.Name, Model: c.settings(j), Weights: j.weightsDir, Options: j.options}
	for _, it := range items {
		req.Items = append(req.Items, it.value)
	}
	for again := true; ; again = false {
		rep, err := c.exchange(ctx, j, req)
		if err != nil && kindOf(err) != fatal && c.deaths > 0 && again && len(items) == 1 {
			continue // a batch gets its second try in halves
		}
		if err != nil {
			return nil, err
		}
		return rep.results(len(items))
	}
}

func (c *child) exchange(ctx context.Context, j *job, req request) (*reply, error) {
	if j.trains {
		if err := j.prepareTraining(ctx, &req); err != nil {
			return nil, err
		}
	}
	line, err := json.Marshal(req)
	if err != nil {
		return nil, err
	}
	p, err := c.process(ctx, j)
	if err != nil {
		return nil, err
	}
	select {
	case line, open := <-p.lines:
		if open {
			p.stop()
			return nil, fmt.Errorf("the command wrote a line after its reply, which would be taken for the next one: %s", excerpt(string(line)))
		}
	default:
	}
	if !c.replied && c.role.Backend == Command {
		defer time.AfterFunc(time.Minute, func() {
			zerolog.Ctx(ctx).Warn().Msgf("model %s: no reply for a minute; the command must answer each line as it comes, without waiting for its input to end", c.role)
		}).Stop()
	}
	// A write fails only if the process has died, which the loop below finds out.
	go func() { _, _ = p.stdin.Write(append(line, '\n')) }()
	exited := p.exited
	var gone <-chan time.Time
	for {
		var silence <-chan time.Time
		if c.role.Backend == Command { // our worker may be downloading for hours
			silence = time.After(c.role.Timeout)
		}
		select {
		case <-j.inFlight.Done():
			p.stop()
			return nil, context.Cause(j.inFlight)
		case <-silence:
			p.stop()
			return nil, fmt.Errorf("the command wrote no reply for %s (the role's timeout): it must write one line for each request, and flush it%s", c.role.Timeout, p.log)
		case <-exited:
			// Its reply may still be on the way, or a descendant may hold the pipe open.
			exited, gone = nil, time.After(2*time.Second)
		case <-gone:
			return nil, c.died(ctx, j, p)
		case line, ok := <-p.lines:
			if !ok {
				return nil, c.died(ctx, j, p)
			}
			rep, err := parseReply(line)
			if err != nil {
				if kindOf(err) == fatal {
					p.stop() // its real reply would be taken for that of the next request
				}
				return nil, err
			}
			if rep.Progress == nil || rep.Results != nil || rep.Error != "" {
				c.deaths, c.replied = 0, true
				return rep, nil
			}
			if len(rep.Progress) == 2 && len(j.items) == 1 {
				engine.Progress(ctx, rep.Progress[0], rep.Progress[1])
			}
		}
	}
}

// died returns the fault for a process that ended before it replied.
func (c *child) died(ctx context.Context, j *job, p *process) error {
	obituary := p.obituary()
	if p.tooLong.Load() {
		return faultf(tooMany, "the reply is longer than %d MiB", maxLine>>20)
	}
	if c.deaths++; c.deaths >= mostDeaths {
		c.deaths = 0
		return fmt.Errorf("the process died %d times in a row: %s", mostDeaths, obituary)
	}
	if c.deaths == 2 && !c.replied && !c.startsCleanly(ctx, j) {
		c.deaths = 0
		return fmt.Errorf("the process fails before it reads a request: %s", obituary)
	}
	zerolog.Ctx(ctx).Warn().Msgf("model %s: the process ended (%s) and will be restarted", c.role, p.state)
	if c.deaths > 1 && p.state.String() == "signal: killed" {
		// The kernel's answer to a lack of memory.
		return faultf(tooMany, "the process died: %s", obituary)
	}
	return faultf(transient, "the process died: %s", obituary)
}

// startsCleanly tells a broken program from one that a certain item kills, by
// running it with no input.
func (c *child) startsCleanly(ctx context.Context, j *job) bool {
	p, err := c.process(ctx, j)
	if err != nil {
		return false
	}
	defer p.stop()
	_ = p.stdin.Close()
	select {
	case <-p.exited:
		return p.state.Success()
	case <-ctx.Done():
	case <-time.After(time.Minute):
	}
	return true
}
