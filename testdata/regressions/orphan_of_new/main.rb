def try_both(size)
  $orphan_size = size
  [OrphanOfNew::Bare.new { break 1 }, OrphanOfNew::Sized.new(size: size) { break 2 }].each do |holder|
    p holder.block.call
  rescue LocalJumpError => error
    p error.class
  end
  :went_on
end

p try_both(1), try_both(Class.new { def +(_) = 0 }.new)
