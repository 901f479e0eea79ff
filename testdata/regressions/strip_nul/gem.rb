module StripNul
  #: (String) -> String
  def self.one(s); s.strip; end
end
