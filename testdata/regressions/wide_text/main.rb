texts = ["", "plain", "é", "aé日😀z=" * 3, "x" * 40 + "日=本" + "y" * 40, "ab\xffc=é", "日本=\xe6\x97", "ああいああう=ああ"]
patterns = ["=", "日", "本y", "ああう", "\xe6", "\x97", "😀z=", "absent"]
order = [0, 1, 2, 2, 5, 4, 17, 18, 19, 0, 82, 41, 83, 84, -1, -2, -18, -19, -83, -84, 3, 400, -400]
texts.each do |text|
  fresh = -> { "" + text }
  seen = fresh.call
  seen.index("?", 1) # some VMs now remember whether it is valid
  [seen, nil].each do |known|
    p WideText.characters(known || fresh.call, order)
    p WideText.slices(known || fresh.call, order)
    p WideText.ranges(known || fresh.call, order)
    patterns.each do |pattern|
      p WideText.indexes(known || fresh.call, pattern, order), WideText.searches(known || fresh.call, pattern)
    end
  end
  ["x", "本", "\xa5"].each { |more| p WideText.grown(fresh.call, more) }
  p WideText.backspace(fresh.call)
end
