# Usage: main.rb [CONSTRUCT [ROUNDS]]. "none" only sets up.
NAMES = %w[
  each times upto step endless map select inject any each_with_index each_char each_byte hash_each range_each array_new
  symbol_block own_yield destructuring next_and_break return_from_block lambda_call after_closure in_rescue in_ensure
  return_through_ensure after_retry in_handler optional rest_and_post keywords block_parameter splat calls_super
  multiple_assignment interpolation global class_variable new_object few_receivers
]
rounds = (ARGV[1] || 20_000).to_i
constructs = Constructs.new(rounds)
(ARGV[0] ? NAMES.select { |name| name == ARGV[0] } : NAMES).each { |name| puts "#{name}: #{constructs.__send__(name, rounds)}" }
