# json, editor, midibase-mml and keyboard in one program, as one app.
require "json"
require "editor"
require "midibase-mml"
def digest(value, h = 7)
  case value
  when Hash
    value.each { |k, v| h = digest(v, digest(k, h)) }
    (h * 31 + 1) % 1_000_003
  when Array
    value.each { |v| h = digest(v, h) }
    (h * 31 + 2) % 1_000_003
  when Float
    (h * 31 + (value * 1000).round) % 1_000_003
  else
    value.to_s.bytes.each { |b| h = (h * 31 + b) % 1_000_003 }
    (h * 31 + value.class.to_s.bytesize) % 1_000_003
  end
end
TEXT = <<'DOC'
{
  "station": "greenhouse-north-07",
  "firmware": "2.14.3",
  "uptime_s": 1739204,
  "online": true,
  "last_fault": null,
  "wifi": {"ssid": "potting shed", "rssi": -67, "channel": 11, "roaming": false},
  "sensors": [
    {"id": 1, "kind": "air_temperature", "unit": "C", "value": 23.75, "ok": true},
    {"id": 2, "kind": "humidity", "unit": "%", "value": 61.5, "ok": true},
    {"id": 3, "kind": "soil_moisture", "unit": "kPa", "value": -18.25, "ok": false},
    {"id": 4, "kind": "light", "unit": "lux", "value": 18430, "ok": true}
  ],
  "valve_minutes": [0, 0, 12, 15, 0, 8, 20, 0, 0, 5, 30, 10],
  "note": "Vent \"B\" sticks below 5 C.\nCheck the hinge on Friday.",
  "next_report": "2026-08-14T06:30:00Z"
}
DOC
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
LINES = [
  "# 温室の換気窓を気温に合わせて開け閉めする",
  "class VentController",
  "  def initialize(servo, open_above: 26.5, close_below: 22.0)",
  "    @servo = servo # 北側の窓",
  "",
  "    puts \"気温 \#{reading} °C, humidity \#{percent} % — opening the vent 🌱\"",
  "    @history.shift while @history.size > MAX_SAMPLES && !@history.first.pinned?",
  "  end"
]
TRACKS = [
  "t132 @5 v13 q7 o5 l8 e g a4 g e d4. c16 d16 | e4 r g+ a b > c4 < b-4 | [a g e d]2 | c2. r4 | k+2 f# a > d4 < a16 f#16 d2",
  "@33 v11 p6 q5 o2 l4 [c c8 g8 > c < g]2 | a. e8 a e | f f8 a8 g g8 b8 | c1",
  "v12 l8 [!kick !ch !snare !ch16 !ch16]3 | !kick !oh !lt16 !mt16 !ht16 !sd16 !bd4."
]
def play(log)
  ticks = 0
  channel = 0
  while channel < TRACKS.size
    parser = MIDIBASE::MML::Parser.new(TRACKS[channel], channel: channel)
    while item = parser.next_event
      ticks += item[0]
      log << item if log
    end
    channel += 1
  end
  ticks
end

class KeyboardMatrix
  def initialize(a, b); end
  def debounce_ms=(x); end
end
class Keyboard
  def feed(e); handle_event(e); update_tap_hold_keys; end
end
def make_kb
  kb = Keyboard.new([0, 1], [2, 3, 4])
  kb.layer(:default) { row 4, 5, 6; row 0xE1, MO(1), S(8) }
  kb.layer(:fn) { row 30, 0, 32; row 0, 0, 33 }
  kb.instance_variable_set(:@callback, Proc.new { |e| $sum += e[:keycode] + e[:modifier] })
  kb
end
KEYS = [[0,0,true],[0,0,false],[1,0,true],[0,1,true],[0,1,false],[1,0,false],[1,1,true],[0,0,true],[0,0,false],[0,1,true],[0,1,false],[1,1,false],[1,2,true],[1,2,false]].map { |a| {row: a[0], col: a[1], pressed: a[2]} }
def work(name, n)
  i = 0
  r = nil
  while i < n
    case name
    when :parse then r = JSON.parse(TEXT)
    when :generate then r = JSON.generate(REPORT)
    when :mml then r = play(nil)
    when :width
      j = 0; r = 0
      while j < 8
        r += Editor.display_width(LINES[j]); j += 1
      end
    when :keys
      j = 0; $sum = 0
      while j < 14
        $kb.feed(KEYS[j]); j += 1
      end
      r = $sum
    end
    i += 1
  end
  r
end
# Each job, such as `parse 10`, makes one more round to print its result. Without arguments, all of them run.
jobs = ARGV.empty? ? %w[parse 2 generate 2 width 2 mml 2 keys 2] : ARGV
k = 0
while k < jobs.size
  name = jobs[k].to_sym
  $kb = make_kb if name == :keys
  r = work(name, 1)
  work(name, jobs[k + 1].to_i)
  play(r = []) if name == :mml
  puts "#{name} #{digest(r)}"
  r = nil
  k += 2
end
