def outcome
  yield
rescue => e
  [e.class, e.message, e.backtrace]
end

[AliasedTargets.new, AliasedBelow.new].each do |object|
  %i[by_plain by_named by_failing by_huge earlier replaced by_super].each do |name|
    p Array.new(40) { |i| outcome { object.by_name(name, i) } }.last unless name == :by_super && !object.respond_to?(name)
  end
  p Array.new(40) { |i| object.by_name(:by_keeping, i).call }.last
  %i[plain by_plain privately guarded].each { |name| p Array.new(40) { |i| outcome { object.openly(name, i) } }.last }
  p Array.new(40) { |i| outcome { object.openly_guarded(i) } }.last
end

class AliasedTargets
  remove_method :huge
  def plain(_n) = 0
end
p outcome { AliasedTargets.new.by_name(:by_huge, 99) }, AliasedTargets.new.by_name(:by_plain, 1)
