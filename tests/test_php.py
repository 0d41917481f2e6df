"""PHP's symbols and edges. `linking` describes the notation."""

import pytest
from linking import check_edges, symbols_of

CASES = {
    "namespaces": r"""
        --- global.php
        <?php
        class Logger {}
        function help() {}
        function load() {}
        --- Lib.php
        <?php
        namespace App;
        class Lib {}
        function load() {}
        --- Lib/Tool.php
        <?php
        namespace App\Lib;
        class Tool { static function make() {} }
        function fix() {}
        function mend() {}
        --- main.php
        <?php
        namespace App;
        use App\Lib\{Tool as T, function fix};  // -> <Lib/Tool.php::Tool
        use function App\Lib\mend, Outside\help as aid;
        use Outside\Lib as Far;
        require_once __DIR__ . '/global.php';  // -> <global.php
        new Lib();  // -> Lib.php::Lib
        new Lib\Tool();  // -> Lib/Tool.php::Tool
        T::make();  // -> Lib/Tool.php::Tool.make
        \App\Lib\Tool::make();  // -> Lib/Tool.php::Tool.make
        fix(mend());  // -> Lib/Tool.php::fix, Lib/Tool.php::mend
        help();  // -> global.php::help
        load();  // -> Lib.php::load
        \load();  // -> global.php::load
        new \Logger();  // -> global.php::Logger
        new Logger(new Far(), new Fake(), aid(), Lib());
        --- tests/Fake.php
        <?php
        namespace App { class Fake {} }
        namespace { new Logger(); }  // -> global.php::Logger
    """,
    "classes and traits": """
        --- a.php
        <?php
        interface Saves { function save(); }
        trait Logs {
            abstract static function make();
            abstract function sink();
            function log() { $this->sink(); }  // -> Logs.sink
        }
        abstract class Base implements Saves {  // -> +Saves
            function __construct() {}
            function log() {}
            private function hide() {}
            static function make(): static {}
        }
        class Child extends Base {  // -> Base
            use Logs { log as note; }  // -> Logs
            function __construct() { parent::__construct(); }  // -> Base.__construct
            function hide() { usort($all, [$this, 'save']); }  // -> &Child.save
            function save() {  // -> ^Saves.save
                $this->log();  // -> Logs.log
                $this->note();  // -> Logs.log
                parent::log();  // -> Base.log
                static::make()->save();  // -> Base.make, Saves.save
                (new self)->hide();  // -> Child, Child.hide
                log();
                new class implements Saves {  // -> &Saves
                    function save() { $this->own(); }  // -> ^Saves.save, Child.save.own
                    function own() {}
                };
            }
        }
    """,
    "properties and variables": """
        --- a.php
        <?php
        class Job { function run() {} function __invoke() {} }
        class Fault { function run() {} }
        enum Mode { case Fast; function go() {} }
        class A {
            private ?Job $job;
            private static Job $one;
            private $given;
            function __construct(private Job|null $promoted, Job $given) { $this->given = $given; }
            function job(): Fault {}
            function m(Job ...$all) {
                $this->job?->run();  // -> Job.run
                $this->job()->run();  // -> A.job, Fault.run
                $this->promoted->run();  // -> Job.run
                $this->given->run();  // -> Job.run
                self::$one->run();  // -> Job.run
                foreach ($all as $key => $job) { $job(); $key->run(); }  // -> Job.__invoke
                Mode::Fast->go();  // -> Mode.go
                $f = function () use ($job) { $job->run(); };  // -> Job.run
                $g = fn($job) => $job->run();
                try {} catch (Fault $e) { $e->run(); }  // -> Fault.run
                $job->$key();
            }
        }
    """,
    "docblocks": """
        --- a.php
        <?php
        class Job { function run() {} }
        class T { function run() {} }
        interface Lists {
            /** @return list<Job> */
            function all(): array;
        }
        class A implements Lists {  // -> +Lists
            function all(): array {}  // -> ^Lists.all
            /** @var array<string, Job[]> */
            private array $jobs = [];
            /** @return $this */
            function same() {}
            /**
             * @template T
             * @param T $n
             * @param Job|null $job the job
             */
            function m($n, Lists $job) {
                $job->run();  // -> Job.run
                $n->run();
                $this->all()[0]->run();  // -> A.all, Job.run
                end($this->jobs['a'])->run();  // -> Job.run
                $this->same()->m();  // -> A.same, A.m
                /** @var Job $found */
                $found = find();
                $found->run();  // -> Job.run
            }
        }
    """,
    "instanceof": """
        --- a.php
        <?php
        class Job { function run() {} }
        function a($x) {
            if ($x instanceof Job) { $x->run(); }  // -> Job.run?
            $x->run();
        }
        function b($x) {
            if (!$x instanceof Job) {
                $x->run();
                return;
            }
            $x->run();  // -> Job.run?
        }
        function c($x) { $x->run(); }
    """,
    "a template and a broken file": """
        --- a.phtml
        <p><?= title() ?></p> // -> b.php::title
        --- b.php
        <?php
        function title() {}
        use ; use A\\{};
        class { function ( { $this-> ; new ; parent::
    """,
}


@pytest.mark.parametrize("case", CASES)
def test_edges(tmp_path, case):
    check_edges(tmp_path, CASES[case])


def test_symbols(tmp_path):
    case = """
        --- a.php
        <?php
        namespace N;
        const K = 1;
        #[Marked]
        class A {
            const OWN = 1;
            function __construct() {}
        }
        interface I { function n(); }
        function f() { function g() {} }
    """
    assert symbols_of(tmp_path, case) == [
        "K variable 3-3",
        "A class 4-8",
        "A.__construct method 7-7",
        "I class 9-9",
        "I.n method 9-9",
        "f function 10-10",
        "f.g function 10-10",
    ]
