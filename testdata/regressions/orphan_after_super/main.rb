class C < OrphanAfterSuper
  def keep(n)
    super(n) { break 7 }
    begin; p @b.call; rescue LocalJumpError => e; p e; end
    :end
  end
end
p C.new.keep(3)
