module Sorting
  def self.by(list) = list.sort_by { |key, _| key }
  def self.plain(list) = list.sort
  def self.in_place(list) = list.sort!
end
