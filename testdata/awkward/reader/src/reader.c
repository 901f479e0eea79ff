#include <mruby.h>

static mrb_value *
callers_local(mrb_state *mrb, mrb_int index)
{
  return mrb->c->ci[-1].stack + index;
}

static mrb_value
peek(mrb_state *mrb, mrb_value self)
{
  mrb_int index;
  (void)self;
  mrb_get_args(mrb, "i", &index);
  return *callers_local(mrb, index);
}

static mrb_value
poke(mrb_state *mrb, mrb_value self)
{
  mrb_int index;
  mrb_value value;
  (void)self;
  mrb_get_args(mrb, "io", &index, &value);
  return *callers_local(mrb, index) = value;
}

static mrb_value
depth(mrb_state *mrb, mrb_value self)
{
  (void)self;
  return mrb_fixnum_value((mrb_int)(mrb->c->ci - mrb->c->cibase));
}

void
mrb_awkward_reader_gem_init(mrb_state *mrb)
{
  struct RClass *reader = mrb_define_module(mrb, "FrameReader");
  mrb_define_class_method(mrb, reader, "peek", peek, MRB_ARGS_REQ(1));
  mrb_define_class_method(mrb, reader, "poke", poke, MRB_ARGS_REQ(2));
  mrb_define_class_method(mrb, reader, "depth", depth, MRB_ARGS_NONE());
}

void
mrb_awkward_reader_gem_final(mrb_state *mrb)
{
  (void)mrb;
}
