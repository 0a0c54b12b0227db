package model

import (
	"context"
	"fmt"
	"os"
	"sync"
	"time"

	"colieeflow/cache"
	"colieeflow/engine"
)

// linger is how long an idle model keeps its device from others. The step that
// comes next often wants the same model, and loading one takes far longer.
const linger = 200 * time.Millisecond

// A device holds one model at a time. A step keeps it for all of its calls, and
// steps that want the model already there go first.
type device struct {
	name string
	// slot admits one request at a time to the device's worker.
	slot chan struct{}

	mu        sync.Mutex
	tenant    string // what is loaded, or will be
	users     int
	idleSince time.Time

	// processMu guards the rest, and is held while a process starts or stops.
	processMu sync.Mutex
	program   string
	process   *process
	// unlock lets other commands have the device. It is nil while they can.
	unlock func()
}

func (h *Hub) device(name string) *device {
	// Each of these can mean the first GPU.
	if name == "" || name == "auto" || name == "cuda" || name == "cuda:0" || name == "mps" {
		name = "default"
	}
	return shared(&h.devices, name, func() *device { return &device{name: name, slot: make(chan struct{}, 1)} })
}

func (d *device) acquire(ctx context.Context, tenant string) (release func(), err error) {
	if !d.enter(tenant) {
		engine.Queued(ctx, func() {
			for err == nil && !d.enter(tenant) {
				err = engine.Sleep(ctx, pollEvery)
			}
		})
	}
	if err != nil {
		return nil, err
	}
	release = func() {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.users, d.idleSince = d.users-1, time.Now()
	}
	if err := d.lockOutOthers(ctx); err != nil {
		release()
		return nil, err
	}
	return release, nil
}

func (d *device) enter(tenant string) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.tenant != tenant && !d.idle() {
		return false
	}
	d.tenant, d.users = tenant, d.users+1
	return true
}

func (d *device) idle() bool { return d.users == 0 && time.Since(d.idleSince) >= linger }

// lockOutOthers takes the device from the other commands that use this cache.
// A command holds the queue lock while it waits, which is how the holder learns of it.
func (d *device) lockOutOthers(ctx context.Context) error {
	d.processMu.Lock()
	defer d.processMu.Unlock()
	if d.unlock != nil {
		return nil
	}
	host, _ := os.Hostname()
	name := fmt.Sprintf("its model is on the device %s\n%s %s", d.name, host, os.Getenv("CUDA_VISIBLE_DEVICES"))
	store, queue := engine.Store(ctx), name+" queue"
	leaveQueue, err := store.Lock(ctx, queue)
	if err != nil {
		return err
	}
	defer leaveQueue()
	unlock, err := store.Lock(ctx, name)
	if err != nil {
		return err
	}
	done := make(chan struct{})
	d.unlock = func() {
		close(done)
		unlock()
	}
	go d.yieldWhenWanted(store, queue, done)
	return nil
}

// yieldWhenWanted unloads an idle model once another command waits for the
// device. That command may hold a step that we are waiting for.
func (d *device) yieldWhenWanted(store *cache.Store, queue string, done <-chan struct{}) {
	for {
		select {
		case <-done:
			return
		case <-time.After(linger):
		}
		d.mu.Lock()
		if d.idle() {
			if leave, err := store.TryLock(queue); leave != nil {
				leave()
			} else if err == nil {
				d.close()
			}
		}
		d.mu.Unlock()
	}
}

// run returns the device's process for a program. It calls start if there is
// none, once any other process is gone.
func (d *device) run(program string, start func() (*process, error)) (p *process, err error) {
	d.processMu.Lock()
	defer d.processMu.Unlock()
	if d.process != nil && (d.program != program || !d.process.running()) {
		d.process.stop()
		d.process = nil
	}
	if d.process == nil {
		d.program = program
		d.process, err = start()
	}
	return d.process, err
}

func (d *device) close() {
	d.processMu.Lock()
	defer d.processMu.Unlock()
	if d.process != nil {
		d.process.stop()
	}
	if d.unlock != nil {
		d.unlock()
	}
	d.process, d.unlock = nil, nil
}
