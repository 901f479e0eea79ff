# On some VMs, nothing ends with a suffix that is not valid UTF-8.
module BrokenSuffix
  def self.ends?(text) = "#{text}".end_with?("a\xE2\x82")
end
