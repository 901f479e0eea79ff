rounds = (ARGV[0] || 2).to_i
checksum = 0
calculations = 0
listed = 0

rounds.times do |round|
  ledger = Spreadsheet::Ledger.new(round + 11)
  sheet = ledger.sheet
  50.times do
    ledger.correct_entry
    checksum = (checksum * 31 + sheet["H20"]) & 0xffffff
  end
  checksum ^= sheet.checksum
  calculations += sheet.calculations
  listed += sheet.listing.size
end

puts "rounds #{rounds}"
puts "calculations #{calculations}, characters listed #{listed}"
puts "checksum #{checksum}"
