/* What one mrb_state redefines, or frees, must not reach another. */
#include <stdio.h>

#include <mruby.h>
#include <mruby/compile.h>

static void
sum(mrb_state *mrb)
{
  mrb_value result = mrb_load_string(mrb, "GC.start; Counter.new.sum(10)");

  printf("%d ", mrb_integer_p(result) ? (int)mrb_integer(result) : -1);
}

int
main(void)
{
  mrb_state *first = mrb_open(), *second = mrb_open(), *third;

  sum(first);
  sum(second);
  mrb_load_string(first, "class Counter; def step(i) 1 end end");
  sum(first);
  sum(second);
  mrb_load_string(second, "Counter.const_set(:STEP, 3)");
  sum(second);
  sum(first);

  mrb_close(first);
  sum(second);
  third = mrb_open();
  sum(third);
  mrb_close(third);
  sum(second);
  mrb_close(second);

  first = mrb_open();
  sum(first);
  mrb_close(first);
  return 0;
}
