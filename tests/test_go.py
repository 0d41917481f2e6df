"""Go's symbols and edges. `linking` describes the notation."""

import pytest
from linking import check_edges, symbols_of

CASES = {
    "packages and imports": """
        --- go.mod
        module example.com/app/v2 // the root
        --- app.go
        package app
        func Start() { near() }  // -> near.go::near
        --- near.go
        package app
        func near() { fake(); generate(); Load() }
        --- near_test.go
        package app
        func fake() { near() }  // -> near.go::near
        --- outer_test.go
        package app_test
        import . "example.com/app/v2"
        func check() { Start() }  // -> app.go::Start
        --- apart_test.go
        package app_test
        func apart() { fake() }
        --- gen.go
        package main
        func generate() {}
        --- store.v1/store.go
        package store
        func Load() {}
        --- errors/errors.go
        package errors
        func New() {}
        --- cmd/main.go
        package main
        import (
            "errors"
            "example.com/app/v2"
            own "example.com/app/v2/errors"  // -> <errors/errors.go
            "example.com/app/v2/store.v1"
            other "example.org/errors"
        )
        func main() {
            app.Start()  // -> app.go::Start
            own.New()  // -> errors/errors.go::New
            store.Load()  // -> store.v1/store.go::Load
            errors.New()
            other.New()
            store := outside()
            store.Load()
        }
    """,
    "several modules": """
        --- a/go.mod
        module example.com/a
        replace (
            example.org/lib v1.0.0 => ../fork
        )
        --- a/a.go
        package a
        import ("example.com/b/sub"; "example.org/lib")
        func A() {
            sub.B()  // -> b/sub/b.go::B
            lib.L()  // -> fork/l.go::L
        }
        --- b/go.mod
        module example.com/b
        --- b/sub/b.go
        package sub
        import "example.org/lib"
        func B() { lib.L() }
        --- fork/go.mod
        module example.com/fork
        --- fork/l.go
        package lib
        func L() {}
    """,
    "methods and embedding": """
        --- types.go
        package p
        type Base struct { Job *Job }
        type Job struct{}
        type Child[T any] struct {
            *Base  // -> Base
            make func() *Job
        }
        --- methods.go
        package p
        func (b *Base) Save() {}
        func (Job) Run() {}
        func (c *Child[T]) Go() {
            c.Save()  // -> Base.Save
            c.Base.Save()  // -> Base.Save
            c.Job.Run()  // -> Job.Run
            c.make().Run()  // -> Job.Run
            Save()
        }
        func pass(b Base) { use(b.Save) }  // -> &Base.Save
        --- q/q.go
        package q
        type Job struct{}
        func use(j Job) { j.Run() }
    """,
    "interfaces are met by signatures": """
        --- go.mod
        module m
        --- api/api.go
        package api
        import ("io"; "net")
        type Key string
        type Getter interface { Get(a, b Key) (n int, err error) }
        type Store interface {
            Getter  // -> Getter
            io.Closer
        }
        type Remote interface { net.Conn; Get(a, b Key) (int, error) }
        func use(s Store) { s.Get("", "") }  // -> Getter.Get
        --- impl.go
        package m
        import "m/api"
        type Disk struct{}  // -> +api/api.go::Getter?, +api/api.go::Store?
        func (d *Disk) Get(x api.Key, y api.Key) (int, error) {}  // -> ^api/api.go::Getter.Get?
        func (d *Disk) Close() error {}
        type Other struct{}
        func (o Other) Get(x api.Key) (int, error) {}
    """,
    "types of variables": """
        --- a.go
        package p
        type Job struct{}
        func (j *Job) Run() {}
        type Jobs []*Job
        func (j Jobs) Run() {}
        type Maker func() *Job
        type Same = Job
        type Mode int
        func (m Mode) Name() {}
        const (
            Fast Mode = iota
            Slow
        )
        var shared, failure = open()  // -> open
        func open() (*Job, error) {}
        func pick[T any](x T) *Job {}
        func f(jobs Jobs, by map[string][]Job, c chan *Job, m Maker, x any, rest ...Same) {
            job, err := open()  // -> open
            job.Run()  // -> Job.Run
            err.Run()
            for _, j := range jobs { j.Run() }  // -> Job.Run
            for i := range jobs { i.Run() }
            for j := range c { j.Run() }  // -> Job.Run
            jobs.Run()  // -> Jobs.Run
            by["a"][0].Run()  // -> Job.Run
            (<-c).Run()  // -> Job.Run
            m().Run()  // -> Job.Run
            rest[0].Run()  // -> Job.Run
            x.(*Job).Run()  // -> Job.Run
            new(Job).Run()  // -> Job.Run
            (&Job{}).Run()  // -> Job, Job.Run
            pick[int](1).Run()  // -> pick, Job.Run
            shared.Run()  // -> Job.Run
            Slow.Name()  // -> Mode.Name
            switch v := x.(type) {
            case *Job: v.Run()  // -> Job.Run
            case Jobs: v.Run()  // -> Jobs.Run
            case Job, Same: v.Run()
            }
            if job := jobs; true { job.Run() }  // -> Jobs.Run
            for _, one := range []struct{ job Job }{} { one.job.Run() }  // -> Job.Run
            go func() { job.Run() }()  // -> Job.Run
        }
    """,
    "a broken file": """
        --- a.go
        package p
        func a() { b() }  // -> b
        func b() {}
        func d() { x := *; var y a.; x.z() }
        func () c( { x := ; for := range }
        type struct {
    """,
}


@pytest.mark.parametrize("case", CASES)
def test_edges(tmp_path, case):
    check_edges(tmp_path, CASES[case])


def test_symbols(tmp_path):
    case = """
        --- a.go
        package a
        type S struct {
            n int
        }
        func (s *S) M() {
            type local int
        }
        type I interface { N() }
        type A = S
        var x, y, _ = 1, 2, 3
        const K = 1
    """
    assert symbols_of(tmp_path, case) == [
        "S class 2-4",
        "S.M method 5-7",
        "S.M.local class 6-6",
        "I class 8-8",
        "I.N method 8-8",
        "A type 9-9",
        "x variable 10-10",
        "y variable 10-10",
        "K variable 11-11",
    ]
