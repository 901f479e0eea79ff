[5, 2**29 - 1, 2**53 - 1].each do |n|
  try { [IntegerAsFloat.order(n, n), IntegerAsFloat.order_of_one(n), IntegerAsFloat.sine(n)] }
end
