# An object with 96 instance variables. Past 16, mruby 4.0 drops its shape.
class Device
  def initialize
    @p0 = @p1 = @p2 = @p3 = @p4 = @p5 = @p6 = @p7 = @p8 = @p9 = @p10 = @p11 = @p12 = @p13 = @p14 = @p15 = 0
    @p16 = @p17 = @p18 = @p19 = @p20 = @p21 = @p22 = @p23 = @p24 = @p25 = @p26 = @p27 = @p28 = @p29 = @p30 = @p31 = 0
    @p32 = @p33 = @p34 = @p35 = @p36 = @p37 = @p38 = @p39 = @p40 = @p41 = @p42 = @p43 = @p44 = @p45 = @p46 = @p47 = 0
    @p48 = @p49 = @p50 = @p51 = @p52 = @p53 = @p54 = @p55 = @p56 = @p57 = @p58 = @p59 = @p60 = @p61 = @p62 = @p63 = 0
    @p64 = @p65 = @p66 = @p67 = @p68 = @p69 = @p70 = @p71 = @p72 = @p73 = @p74 = @p75 = @p76 = @p77 = @p78 = @p79 = 0
    @p80 = @p81 = @p82 = @p83 = @p84 = @p85 = @p86 = @p87 = @p88 = @p89 = @p90 = @p91 = 0
    @hot_a = @hot_b = @hot_c = @hot_d = 1
  end

  def step
    @hot_a = (@hot_a + @hot_b) & 0xff
    @hot_c = (@hot_c ^ @hot_d) + 1 & 0xff
  end
end
