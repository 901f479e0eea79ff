# Later VMs honour these redefinitions in their index opcodes, and earlier ones do not.
p IndexRedefined.total([1, 2, 3], 3), IndexRedefined.put({}, "a"), IndexRedefined.char("abc")
class Array
  alias plain_at []
  def [](i); i == 1 ? 100 : plain_at(i); end
end
class Hash; def [](k); :patched; end; end
class String; def [](i); :patched; end; end
p IndexRedefined.item([1, 2, 3], 1), IndexRedefined.total([1, 2, 3], 3), IndexRedefined.header({"a" => 1}, "a"), IndexRedefined.char("abc")
