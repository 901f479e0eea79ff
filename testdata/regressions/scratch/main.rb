p Scratch.new.sizes(12, { "k0-0-0-0" => 100 })
# The default proc takes each key out of native code, and keeps it.
kept = []
p Scratch.new.sizes(12, Hash.new { |_, key| kept << key; 1 }), kept
