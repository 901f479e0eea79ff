rounds = (ARGV[0] || 1).to_i
text = '{"id": 1234, "name": "sensor one", "tags": ["a", "b", "c"], "on": true, "range": {"min": -1.5, "max": 42.25}, "log": [1, 2, 3, 4, 5, null]}'
sum = 0
rounds.times { sum += PJSON.parse(text)["log"].size }
puts sum
