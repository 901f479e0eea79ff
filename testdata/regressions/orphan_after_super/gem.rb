class OrphanAfterSuper
  def keep(n, &b); s=0; n.times{|i| s+=i}; @b = b; s; end
end
