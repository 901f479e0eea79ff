# Picotest's own runner also lets a test file require gems that the build lacks.
module Kernel
  alias twin_require require

  def require(name)
    twin_require(name)
  rescue LoadError
    nil
  end
end
