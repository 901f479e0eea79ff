# Runs the classes of a picotest file, and marks where each test starts and ends.
# It goes by name, because the order of methods follows symbol numbers.
module TwinPicotest
  def self.run
    Object.constants.map { |name| name.to_s }.sort.each do |name|
      test_class = name.end_with?("Test") && Object.const_get(name)
      next unless test_class.is_a?(Class) && test_class.ancestors.include?(Picotest::Test)

      instance = test_class.new
      instance.list_tests.map { |test| test.to_s }.sort.each { |test| run_test(instance, name, test) }
    end
  end

  def self.run_test(instance, class_name, test)
    print "\x1e<#{class_name}##{test}\x1f"
    failures = instance.result["failures"]
    reported = failures.size
    outcome = attempt { instance.setup; instance.__send__(test.to_sym) }
    teardown = attempt { instance.teardown }
    outcome = teardown if outcome == "pass"
    instance.clear_doubles
    outcome = "fail" if outcome == "pass" && failures.size > reported
    failures[reported, failures.size].each { |failure| print "\n#{failure[:error_message]}" }
    print "\x1e>#{outcome}\x1f"
  end

  def self.attempt
    yield
    "pass"
  rescue Picotest::Skip => e
    print "\nskipped: #{e.message}"
    "skip"
  rescue => e
    print "\n#{e.class}: #{e.message}"
    "error"
  end
end

TwinPicotest.run
