"""Ruby's symbols and edges. `linking` describes the notation."""

import pytest
from linking import check_edges, symbols_of

CASES = {
    "constants and requires": """
        --- lib/app/job.rb
        module App
          class Job; def run; end; end
          class Base; end
        end
        --- lib/job.rb
        class Job; def run; end; end
        class Base; end
        --- lib/more.rb
        class App::Job
          def again; run; end  # -> lib/app/job.rb::App.Job.run
        end
        class App::Late < Base; end  # -> lib/job.rb::Base
        --- lib/app.rb
        require "app/job"  # -> <lib/app/job.rb
        require_relative "job"  # -> <lib/job.rb
        module App
          def self.go
            Job.new.run  # -> lib/app/job.rb::App.Job, lib/app/job.rb::App.Job.run
            ::Job.new.run  # -> lib/job.rb::Job, lib/job.rb::Job.run
            Job.new.again  # -> lib/app/job.rb::App.Job, lib/more.rb::App.Job.again
            Late.new  # -> lib/more.rb::App.Late
            Outside::Job.new
            Fake.new
          end
        end
        --- spec/fake.rb
        class Fake; end
    """,
    "ancestors": """
        --- a.rb
        module Loud
          def say; end
        end
        module Finds
          def find; end
        end
        class Base
          def initialize; end
          def say; end
          def save; end
        end
        class Child < Base  # -> Base
          include Loud  # -> Loud
          extend Finds  # -> Finds
          def initialize
            super()  # -> Base.initialize
          end
          def save  # -> ^Base.save
            super  # -> Base.save
            say  # -> Loud.say
            self.class.find  # -> Finds.find
          end
        end
    """,
    "singleton methods": """
        --- a.rb
        class Maker
          def self.make; new; end  # -> Maker
          class << self
            def other; make.work; end  # -> Maker.make, Maker.work
          end
          def work; make; end
        end
        module Util
          module_function
          def help; end
        end
        Maker.other  # -> Maker.other
        Maker.work
        Util.help  # -> Util.help
    """,
    "locals, fields and results": """
        --- a.rb
        class Job; def run; end; end
        Pair = Struct.new(:a) do
          def both; end
        end
        class A
          attr_accessor :job
          def initialize
            @job = Job.new  # -> Job
          end
          def cached
            @cached ||= Job.new  # -> Job
          end
          alias kept cached
          def shadowed(job)
            job.run
            self.job = job  # -> A.job
            [1].each { |cached| cached.run }
          end
          def m
            job.run  # -> A.job, Job.run
            kept.run  # -> A.cached, Job.run
            found = nil
            3.times { found = @job }
            found&.run  # -> Job.run
            [@job].each { |one| one.run }  # -> Job.run
            Pair.new(1).both  # -> Pair, Pair.both
          end
        end
    """,
    "namesakes": """
        --- ext.rb
        class String
          def shout; end
          def twice; shout; end  # -> String.shout
        end
        def helper; end
        class Near; def m; helper; end; end  # -> helper?
        --- use.rb
        helper  # -> ext.rb::helper
        module Named
          class Own < Named; end
        end
        class Outer
          def hidden; end
          class Inner < Outside
            def m(thing)
              hidden
              helper
              thing.shout
              String.new
            end
          end
        end
    """,
}


@pytest.mark.parametrize("case", CASES)
def test_edges(tmp_path, case):
    check_edges(tmp_path, CASES[case])


def test_symbols(tmp_path):
    case = """
        --- a.rb
        LIMIT = 1
        module M
          class A
            attr_reader :a, :b
            def self.make; end
            def a=(value); end
          end
        end
        def top; end
    """
    assert symbols_of(tmp_path, case) == [
        "LIMIT variable 1-1",
        "M class 2-8",
        "M.A class 3-7",
        "M.A.a method 4-4",
        "M.A.b method 4-4",
        "M.A.make method 5-5",
        "M.A.a= method 6-6",
        "top function 9-9",
    ]
