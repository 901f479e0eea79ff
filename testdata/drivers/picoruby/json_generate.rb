ROUNDS = (ARGV[0] || 100).to_i
REPORT = {
  "station" => "greenhouse-north-07",
  "firmware" => "2.14.3",
  "uptime_s" => 1_739_204,
  "online" => true,
  "last_fault" => nil,
  "wifi" => { "ssid" => "potting shed", "rssi" => -67, "channel" => 11, "roaming" => false },
  "sensors" => [
    { id: 1, kind: "air_temperature", unit: "C", value: 23.75, ok: true },
    { id: 2, kind: "humidity", unit: "%", value: 61.5, ok: true },
    { id: 3, kind: "soil_moisture", unit: "kPa", value: -18.25, ok: false },
    { id: 4, kind: "light", unit: "lux", value: 18_430, ok: true }
  ],
  "valve_minutes" => [0, 0, 12, 15, 0, 8, 20, 0, 0, 5, 30, 10],
  "note" => "Vent \"B\" sticks below 5 C.\nCheck the hinge on Friday."
}

total = 0
i = 0
while i < ROUNDS
  total += JSON.generate(REPORT).bytesize
  i += 1
end
p total, JSON.generate(REPORT)
