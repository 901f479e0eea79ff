# One call site that meets sixteen classes, so its method is found at run time.
class Step0
  def apply(x) = (x * 3 + 0) & 0xffff
end
class Step1
  def apply(x) = (x * 5 + 1) & 0xffff
end
class Step2
  def apply(x) = (x * 7 + 2) & 0xffff
end
class Step3
  def apply(x) = (x * 9 + 3) & 0xffff
end
class Step4
  def apply(x) = (x * 11 + 4) & 0xffff
end
class Step5
  def apply(x) = (x * 13 + 5) & 0xffff
end
class Step6
  def apply(x) = (x * 15 + 6) & 0xffff
end
class Step7
  def apply(x) = (x * 17 + 7) & 0xffff
end
class Step8
  def apply(x) = (x * 19 + 8) & 0xffff
end
class Step9
  def apply(x) = (x * 21 + 9) & 0xffff
end
class Step10
  def apply(x) = (x * 23 + 10) & 0xffff
end
class Step11
  def apply(x) = (x * 25 + 11) & 0xffff
end
class Step12
  def apply(x) = (x * 27 + 12) & 0xffff
end
class Step13
  def apply(x) = (x * 29 + 13) & 0xffff
end
class Step14
  def apply(x) = (x * 31 + 14) & 0xffff
end
class Step15
  def apply(x) = (x * 33 + 15) & 0xffff
end

class Pipeline
  def initialize
    @steps = [Step0.new, Step1.new, Step2.new, Step3.new, Step4.new, Step5.new, Step6.new, Step7.new,
              Step8.new, Step9.new, Step10.new, Step11.new, Step12.new, Step13.new, Step14.new, Step15.new]
  end

  def run(n)
    x = 1
    n.times { @steps.each { |step| x = step.apply(x) } }
    x
  end
end
