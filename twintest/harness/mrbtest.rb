# Comes between mruby's assert.rb and a test file, and marks where each outermost test starts and ends.
if respond_to?(:assert, true)
  alias twin_assert assert

  def assert(name = "assert", iso = "", &block)
    return twin_assert(name, iso, &block) if $mrbtest_assert_idx

    t_print("\x1e<", name, iso == "" ? "" : " [#{iso}]", "\x1f")
    reported = $asserts.size
    failed, raised, passed = $ko_test, $kill_test, $ok_test + $warning_test
    twin_assert(name, iso, &block)
    while reported < $asserts.size
      t_print("\n", $asserts[reported])
      reported += 1
    end
    outcome = "skip"
    outcome = "pass" if $ok_test + $warning_test > passed
    outcome = "fail" if $ko_test > failed
    outcome = "error" if $kill_test > raised
    t_print("\x1e>", outcome, "\x1f")
  end
end

# The same marks for mruby-mtest, whose tests are methods.
if Object.const_defined?(:MTest)
  class MTest::Unit
    alias twin_puts puts

    def puts(*lines)
      twin_puts(*lines) unless lines[0].to_s[0, 17] == "Finished tests in"
    end

    class TestCase
      class << self
        alias twin_test_methods test_methods

        # They come in the order of the method table, which depends on the numbers of symbols.
        def test_methods
          twin_test_methods.sort
        end
      end

      alias twin_run run

      def run(runner)
        t_print("\x1e<", self.class, "#", __name__, "\x1f")
        reported = runner.report.size
        letter = twin_run(runner)
        t_print(*runner.report[reported..-1])
        t_print("\x1e>", { "F" => "fail", "E" => "error", "S" => "skip" }[letter] || "pass", "\x1f")
        letter
      end
    end
  end
end
