// Package worker keeps code under test in long-lived copies of this program,
// started as "refract worker SERVICE ARG...", and sends them one job at a time.
//
// Requests and answers are gobs on pipes of their own, because drivers print to
// both standard streams. Standard input carries nothing: a worker ends when it
// closes, even in the middle of a hang.
package worker

import (
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"sync/atomic"
)

const (
	command   = "worker"
	requestFD = 3
	answerFD  = 4
)

// A Service is what a worker does. It returns when there are no more requests.
type Service func(args []string) error

// A Handler does the jobs of a service.
type Handler[Q, A any] interface {
	// Describe says what the worker has loaded.
	Describe() string
	// Handle answers one request. An error ends the worker, as a crash would.
	Handle(Q) (A, error)
}

// A greeting is a worker's first message.
type greeting struct{ Description, Refusal string }

// serving is set once Main has seen the arguments, so that copies will serve.
var serving atomic.Bool

// Main turns this process into a worker, and does not return, if it was started
// as one. A program must call it first thing in order to have workers.
func Main(services map[string]Service) {
	serving.Store(true)
	if len(os.Args) < 3 || os.Args[1] != command || services[os.Args[2]] == nil {
		return
	}
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin) // whatever ends it, the parent is gone
		os.Exit(0)
	}()
	runtime.LockOSThread() // libraries keep state by thread
	if err := services[os.Args[2]](os.Args[3:]); err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(1)
	}
	os.Exit(0)
}

// Serve returns the service whose requests go to the handler that open makes.
func Serve[Q, A any](open func(args []string) (Handler[Q, A], error)) Service {
	return func(args []string) error {
		requests := gob.NewDecoder(os.NewFile(requestFD, "requests"))
		answers := gob.NewEncoder(os.NewFile(answerFD, "answers"))
		handler, err := open(args)
		if err != nil {
			return answers.Encode(greeting{Refusal: err.Error()})
		}
		if err := answers.Encode(greeting{Description: handler.Describe()}); err != nil {
			return err
		}
		for {
			var request Q
			if err := requests.Decode(&request); errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return err
			}
			answer, err := handler.Handle(request)
			if err != nil {
				return err
			}
			if err := answers.Encode(answer); err != nil {
				return err
			}
		}
	}
}
