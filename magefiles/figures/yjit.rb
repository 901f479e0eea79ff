# Prints the processor seconds that a program takes on CRuby once YJIT is warm, less those of its set-up.
#
#   ruby --yjit yjit.rb GEM SCRIPT

abort "#{RbConfig.ruby} was built without YJIT" unless defined?(RubyVM::YJIT) && RubyVM::YJIT.enabled?

LEAST_RUNS = 5
LEAST_SECONDS = 2
GEM, SCRIPT = ARGV.map { |path| File.expand_path(path) }

def seconds_of_run(*arguments)
  ARGV.replace(arguments)
  started = Process.clock_gettime(Process::CLOCK_PROCESS_CPUTIME_ID)
  load SCRIPT
  Process.clock_gettime(Process::CLOCK_PROCESS_CPUTIME_ID) - started
end

report = $stdout.dup
$stdout.reopen(File::NULL)
$VERBOSE = nil # each run defines the script's constants again
load GEM if File.exist?(GEM)

runs = []
runs << seconds_of_run while runs.size < LEAST_RUNS || runs.sum < LEAST_SECONDS
set_up = Array.new(LEAST_RUNS) { seconds_of_run("0") }
report.puts runs.min - set_up.min
