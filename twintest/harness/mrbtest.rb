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
