/* A driver, as a gem would write one. The compiler knows nothing of its methods. */
#include <mruby.h>
#include <mruby/variable.h>

static mrb_sym pin_name;
static volatile uint32_t trace;

static mrb_value
pin_initialize(mrb_state *mrb, mrb_value self)
{
  mrb_iv_set(mrb, self, pin_name, mrb_get_arg1(mrb));
  return self;
}

static mrb_value
pin_write(mrb_state *mrb, mrb_value self)
{
  mrb_int level;
  mrb_get_args(mrb, "i", &level);
  if (level != 0 && level != 1) mrb_raise(mrb, E_ARGUMENT_ERROR, "level");
  trace = trace * 31 + (uint32_t)mrb_integer(mrb_iv_get(mrb, self, pin_name)) + (uint32_t)level;
  return mrb_fixnum_value(0);
}

static mrb_value
pin_trace(mrb_state *mrb, mrb_value self)
{
  (void)mrb;
  (void)self;
  return mrb_fixnum_value(trace & 0xffffff);
}

void
mrb_overheads_gem_init(mrb_state *mrb)
{
  struct RClass *pin = mrb_define_class(mrb, "Pin", mrb->object_class);
  pin_name = mrb_intern_lit(mrb, "@pin");
  mrb_define_method(mrb, pin, "initialize", pin_initialize, MRB_ARGS_REQ(1));
  mrb_define_method(mrb, pin, "write", pin_write, MRB_ARGS_REQ(1));
  mrb_define_class_method(mrb, pin, "trace", pin_trace, MRB_ARGS_NONE());
}

void
mrb_overheads_gem_final(mrb_state *mrb)
{
  (void)mrb;
}
