rounds = (ARGV[0] || 1).to_i
sum = 0
if rounds > 0
  mail = PureRegexp.new('([a-z]+)@([a-z]+)\.com')
  digits = PureRegexp.new('[0-9]+')
  rounds.times do |i|
    found = mail.match("to bob@host.com")
    sum += found[1].size if found
    sum += (digits =~ "room #{i}") || 0
  end
end
puts sum
