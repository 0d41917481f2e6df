"""JavaScript's and TypeScript's symbols and edges. `linking` describes the notation."""

import pytest
from linking import check_edges, symbols_of

CASES = {
    "modules": """
        --- lib/a.ts
        export function load() {}
        function hidden() {}
        export default function () {}
        --- lib/b.ts
        export function load() {}
        export function hidden() {}
        --- lib/index.ts
        export * from './a'
        export * from './b.js'
        export { load as loadB } from './b'
        export * as all from './b'
        hidden()
        --- main.js
        import start, { load as first } from './lib/a'  // -> <lib/a.ts
        import * as lib from './lib'
        import { hidden, loadB, all } from './lib/index.js'
        import { load } from 'outside'
        start(), first()  // -> lib/a.ts::default, lib/a.ts::load
        hidden()  // -> lib/b.ts::hidden
        loadB()  // -> lib/b.ts::load
        all.load()  // -> lib/b.ts::load
        lib.hidden()  // -> lib/b.ts::hidden
        load()
        async function later() {
          const { load } = await import('./lib/b')
          load()  // -> lib/b.ts::load
        }
    """,
    "wrapped components": """
        --- a.tsx
        const A = () => null
        export default React.memo(forwardRef<Ref, Props>(A), same)
        --- b.jsx
        export default memo(function B() {})
        --- c.js
        function reducer() {}
        export default createStore(reducer)
        --- main.jsx
        import First from './a'
        import B from './b'
        import store from './c'
        const App = () => <First><B /></First>  // -> a.tsx::A?, b.jsx::B?
        store()
    """,
    "commonjs": """
        --- one.js
        exports.a = function () { exports.b() }  // -> b
        module.exports.b = () => {}
        --- two.js
        function c() {}
        module.exports = { c, d() { this.c() } }  // -> c
        --- three.js
        function Pool() { this.fill() }  // -> Pool.fill
        Pool.prototype.fill = function () { this.drain() }  // -> Pool.drain
        Pool.prototype.drain = function () {}
        Pool.make = function () { return new Pool() }  // -> Pool
        module.exports = Pool
        --- main.js
        const one = require('./one'), { c, d } = require('./two'), Pool = require('./three')
        one.a(), c(), d()  // -> one.js::a, two.js::c, two.js::d
        new Pool().fill()  // -> three.js::Pool, three.js::Pool.fill
        Pool.make().drain()  // -> three.js::Pool.make, three.js::Pool.drain
        const bound = () => c.call(null)  // -> two.js::c?
    """,
    "tsconfig and workspaces": """
        --- package.json
        {"workspaces": ["packages/*"]}
        --- config/base.json
        {
          // A comment, and a trailing comma.
          "compilerOptions": {"baseUrl": "..", "paths": {"@x/util": ["shared/util.ts"], "~/*": ["app/*"],}},
        }
        --- app/tsconfig.json
        {"extends": "../config/base"}
        --- shared/util.ts
        export const util = () => {}
        --- scripts/log.ts
        export function log() {}
        --- app/parts/part.ts
        export function part() {}
        --- packages/ui/package.json
        {"name": "@x/ui", "exports": {".": {"import": "./dist/index.mjs"}, "./*": "./dist/*.js"}}
        --- packages/ui/src/index.ts
        export function draw() {}
        --- packages/ui/src/theme.ts
        export function theme() {}
        --- examples/react/package.json
        {"name": "react"}
        --- examples/react/index.js
        export function useState() {}
        --- app/main.ts
        import { util } from '@x/util'
        import { log } from '@x/core/log'
        import { part } from '~/parts/part'
        import { draw } from '@x/ui'
        import { theme } from '@x/ui/theme'
        import { useState } from 'react'
        util()  // -> shared/util.ts::util
        part()  // -> app/parts/part.ts::part
        draw(), theme()  // -> packages/ui/src/index.ts::draw, packages/ui/src/theme.ts::theme
        log(), useState()
    """,
    "scopes and namesakes": """
        --- a.js
        function f() {}
        function pop() {}
        function shadowed({ f }) { f() }
        function blocks(items) {
          { const f = items[0]; f() }
          f()  // -> f
          items.pop(), [].pop()
          items.map(f => f())
          items.map(function again() { again() })  // -> blocks.again
        }
        function hoisted(x) { if (x) { var f = x } f() }
        class C {
          field = f()  // -> f
          f() { f() }  // -> f
          m() {
            setTimeout(() => this.f())  // -> C.f
            setTimeout(function () { this.f() })
          }
        }
        --- other.py
        f()
    """,
    "classes": """
        --- a.ts
        export interface Saves { save(): void; done: () => void }
        export abstract class Base implements Saves {  // -> +Saves
          constructor(protected readonly peer: Saves) {}
          abstract save(): void  // -> ^Saves.save
          done = () => {}  // -> ^Saves.done
          get self(): Base { return this }
        }
        export class Child extends Base {  // -> Base
          #other?: Child | null
          constructor() { super(null) }  // -> Base.constructor
          save() {  // -> ^Base.save
            this.peer.save()  // -> Saves.save
            this.#other?.self.done()  // -> Base.done
            super.save()  // -> Base.save
          }
          static make() { return new Child() }  // -> Child
        }
        type Both = Saves & { extra(): void }
        function use<T extends Child>(one: T, both: Both, loose: any) {  // -> &Both
          one.save()  // -> Child.save
          both.save(), both.extra()  // -> Saves.save, Both.extra
          loose.save()
          ;(loose as Base).save()  // -> Base.save
          Child.make().save()  // -> Child.make, Child.save
        }
    """,
    "callbacks and containers": """
        --- a.ts
        class Job { run() {} }
        type Visit = (job: Job) => void
        class Queue {
          constructor(start: (first: Job, second: Queue) => void) {}
          jobs = new Map<string, Job[]>()
          each(visit: Visit, options?: { after: Visit }) {}
          async next(): Promise<Job | undefined> {}
        }
        async function use(queue: Queue) {
          new Queue((a, b) => { a.run(); b.next() })  // -> Queue, Job.run, Queue.next
          queue.each(job => job.run())  // -> Queue.each, Job.run
          queue.each(null, {  // -> Queue.each
            after: job => job.run(),  // -> Job.run
          })
          queue.jobs.get('a')?.filter(Boolean).forEach(job => job.run())  // -> Job.run
          for (const jobs of queue.jobs.values()) jobs[0].run()  // -> Job.run
          ;(await queue.next())?.run()  // -> Queue.next, Job.run
          queue.next().then(job => job.run())  // -> Queue.next, Job.run
        }
        const typed: Visit = job => job.run()  // -> Job.run
        function makeStore() {
          const read = () => {}
          return { read } as const
        }
        const store = makeStore()  // -> makeStore
        store.read()  // -> makeStore.read
    """,
    "jsx": """
        --- button.tsx
        export const Button = () => <button />
        --- app.jsx
        import { Button } from './button'
        function button() {}
        function onClick() {}
        export const App = () => <button><Button onClick={onClick} /></button>  // -> button.tsx::Button, &onClick
    """,
}


@pytest.mark.parametrize("case", CASES)
def test_edges(tmp_path, case):
    check_edges(tmp_path, CASES[case])


def test_commonjs_exports_are_named_as_their_importers_know_them(tmp_path):
    case = """
        --- a.js
        exports.a = function a() {}
        exports.b = function other() {}
        module.exports.c = function c() {}
        module.exports = function whole() {}
    """
    assert symbols_of(tmp_path, case) == [
        *("a function 1-1", "b function 2-2", "c function 3-3", "whole function 4-4")
    ]


def test_symbols(tmp_path):
    case = """
        --- a.ts
        const path = require('path')
        export const LIMIT = 3
        export function pick(a: string): void
        export function pick(a: unknown) {
          const inner = () => {}
        }
        export type Id = string
        enum Color { Red }
        interface Shape { area(): number }
        namespace Space { export class Box { static size = 1; open = () => {} } }
        const api = { get() {} }
    """
    assert symbols_of(tmp_path, case) == [
        "LIMIT variable 2-2",
        "pick function 3-6",
        "pick.inner function 5-5",
        "Id type 7-7",
        "Color class 8-8",
        "Shape class 9-9",
        "Shape.area method 9-9",
        "Space module 10-10",
        "Space.Box class 10-10",
        "Space.Box.open method 10-10",
        "api variable 11-11",
        "api.get method 11-11",
    ]
