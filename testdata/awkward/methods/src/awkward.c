/* Each subclass of Awkward has its own `act(round)`, so one compiled call meets them all. It gives its argument back,
   except in every third round, when it does what its name says with the object that `new` was given. */
#include <mruby.h>
#include <mruby/array.h>
#include <mruby/class.h>
#include <mruby/error.h>
#include <mruby/variable.h>

static mrb_value
initialize(mrb_state *mrb, mrb_value self)
{
  mrb_value tool = mrb_nil_value();
  mrb_get_args(mrb, "|o", &tool);
  mrb_iv_set(mrb, self, mrb_intern_lit(mrb, "@tool"), tool);
  return self;
}

static mrb_value
tool_of(mrb_state *mrb, mrb_value self)
{
  return mrb_iv_get(mrb, self, mrb_intern_lit(mrb, "@tool"));
}

/* Defines a method, whose body follows, that acts in rounds 2, 5, 8 and so on. */
#define ACT(name) \
  static mrb_value name##_now(mrb_state *mrb, mrb_value tool, mrb_value round); \
  static mrb_value name(mrb_state *mrb, mrb_value self) \
  { \
    mrb_int round; \
    mrb_get_args(mrb, "i", &round); \
    if (round % 3 != 2) return mrb_int_value(mrb, round); \
    return name##_now(mrb, tool_of(mrb, self), mrb_int_value(mrb, round)); \
  } \
  static mrb_value name##_now(mrb_state *mrb, mrb_value tool, mrb_value round)

ACT(returns)
{
  (void)mrb;
  return mrb_nil_p(tool) ? round : tool;
}

ACT(raises)
{
  mrb_raisef(mrb, mrb_class_ptr(tool), "in round %v", round);
  return round;
}

ACT(sets_error)
{
  mrb->exc = mrb_obj_ptr(mrb_exc_new_lit(mrb, mrb_class_ptr(tool), "without a jump"));
  return round;
}

ACT(exhausts)
{
  (void)tool;
  mrb_exc_raise(mrb, mrb_obj_value(mrb->nomem_err));
  return round;
}

ACT(grows_stack)
{
  mrb_stack_extend(mrb, mrb_integer(tool) * mrb_integer(round));
  return round;
}

ACT(collects)
{
  (void)tool;
  mrb_full_gc(mrb);
  return round;
}

ACT(yields)
{
  return mrb_yield(mrb, tool, round);
}

ACT(sends)
{
  return mrb_funcall_argv(mrb, tool, mrb_intern_lit(mrb, "call"), 1, &round);
}

ACT(continues)
{
  return mrb_yield_cont(mrb, tool, tool, 1, &round);
}

static mrb_value
yield_pair(mrb_state *mrb, void *data)
{
  const mrb_value *pair = (const mrb_value *)data;
  return mrb_yield(mrb, pair[0], pair[1]);
}

/* Drops an exception, and lets a break go on. */
ACT(protects)
{
  mrb_value pair[] = {tool, round};
  mrb_bool threw;
  mrb_value result = mrb_protect_error(mrb, yield_pair, pair, &threw);
  if (threw && mrb_type(result) == MRB_TT_BREAK) mrb_exc_raise(mrb, result);
  return threw ? round : result;
}

#ifndef AWKWARD_FIBERS
#define mrb_fiber_yield(mrb, count, values) ((void)(mrb), *(values))
#define mrb_fiber_resume(mrb, fiber, count, values) ((void)(mrb), (void)(fiber), *(values))
#endif

ACT(pauses)
{
  (void)tool;
  return mrb_fiber_yield(mrb, 1, &round);
}

ACT(resumes)
{
  return mrb_fiber_resume(mrb, tool, 1, &round);
}

/* ---- for any object ---- */

/* Awkward.from_c(receiver, name, *arguments, &block) */
static mrb_value
from_c(mrb_state *mrb, mrb_value self)
{
  mrb_value receiver, block;
  mrb_sym name;
  const mrb_value *arguments;
  mrb_int count;
  (void)self;
  mrb_get_args(mrb, "on*&", &receiver, &name, &arguments, &count, &block);
  return mrb_funcall_with_block(mrb, receiver, name, count, arguments, block);
}

/* Awkward.count_to(n) { |i| }, which gives the block's last value. */
static mrb_value
count_to(mrb_state *mrb, mrb_value self)
{
  mrb_int count;
  mrb_value block, last = mrb_nil_value();
  (void)self;
  mrb_get_args(mrb, "i&!", &count, &block);
  for (mrb_int i = 0; i < count; i++) last = mrb_yield(mrb, block, mrb_int_value(mrb, i));
  return last;
}

/* Awkward.with(value) { |value| }, which the VM runs in place of this method. */
static mrb_value
with(mrb_state *mrb, mrb_value self)
{
  mrb_value value, block;
  mrb_get_args(mrb, "o&!", &value, &block);
  return mrb_yield_cont(mrb, block, self, 1, &value);
}

/* Gives all that it was called with: its name, its arguments, its keywords and its block. */
static mrb_value
echo(mrb_state *mrb, mrb_value self)
{
  const mrb_value *arguments;
  mrb_int count;
  mrb_value all[4];
  mrb_kwargs keywords = {0, 0, NULL, NULL, &all[2]};
  (void)self;
  mrb_get_args(mrb, "*:&", &arguments, &count, &keywords, &all[3]);
  all[0] = mrb_symbol_value(mrb_get_mid(mrb));
  all[1] = mrb_ary_new_from_values(mrb, count, arguments);
  return mrb_ary_new_from_values(mrb, 4, all);
}

/* Takes keywords as its last argument. */
static mrb_value
last(mrb_state *mrb, mrb_value self)
{
  mrb_value first, second = mrb_nil_value();
  (void)self;
  return mrb_get_args(mrb, "o|o", &first, &second) == 1 ? first : second;
}

static mrb_value
nothing(mrb_state *mrb, mrb_value self)
{
  (void)mrb, (void)self;
  return mrb_nil_value();
}

#if defined(__NEWLIB__) && MRUBY_RELEASE_NO < 30200
#include <malloc.h>
#include <string.h>

/* This VM moves an environment twice when its stack moves down onto itself, as with newlib's realloc. That would
   crash any variant, so no block overlaps the one that it replaces. */
static void *
allocate_apart(mrb_state *mrb, void *old, size_t size, void *data)
{
  (void)mrb, (void)data;
  void *fresh = size ? malloc(size) : NULL;
  if (size && !fresh) return NULL;
  if (old && fresh) memcpy(fresh, old, size < malloc_usable_size(old) ? size : malloc_usable_size(old));
  free(old);
  return fresh;
}
#define avoid_overlaps(mrb) ((mrb)->allocf = allocate_apart)
#else
#define avoid_overlaps(mrb) ((void)(mrb))
#endif

void
mrb_awkward_gem_init(mrb_state *mrb)
{
  avoid_overlaps(mrb);
  struct RClass *awkward = mrb_define_class(mrb, "Awkward", mrb->object_class), *c;
  mrb_define_method(mrb, awkward, "initialize", initialize, MRB_ARGS_OPT(1));
  mrb_define_method(mrb, awkward, "act", returns, MRB_ARGS_REQ(1));
  mrb_define_method(mrb, awkward, "echo", echo, MRB_ARGS_ANY());
  mrb_define_method(mrb, awkward, "last", last, MRB_ARGS_ARG(1, 1));
  mrb_define_method(mrb, awkward, "nothing", nothing, MRB_ARGS_NONE());
  mrb_define_class_method(mrb, awkward, "from_c", from_c, MRB_ARGS_ANY());
  mrb_define_class_method(mrb, awkward, "count_to", count_to, MRB_ARGS_REQ(1) | MRB_ARGS_BLOCK());
  mrb_define_class_method(mrb, awkward, "with", with, MRB_ARGS_REQ(1) | MRB_ARGS_BLOCK());

  c = mrb_define_class_under(mrb, awkward, "Raises", awkward);
  mrb_define_method(mrb, c, "act", raises, MRB_ARGS_REQ(1));
  c = mrb_define_class_under(mrb, awkward, "SetsError", awkward);
  mrb_define_method(mrb, c, "act", sets_error, MRB_ARGS_REQ(1));
  c = mrb_define_class_under(mrb, awkward, "Exhausts", awkward);
  mrb_define_method(mrb, c, "act", exhausts, MRB_ARGS_REQ(1));
  c = mrb_define_class_under(mrb, awkward, "GrowsStack", awkward);
  mrb_define_method(mrb, c, "act", grows_stack, MRB_ARGS_REQ(1));
  c = mrb_define_class_under(mrb, awkward, "Collects", awkward);
  mrb_define_method(mrb, c, "act", collects, MRB_ARGS_REQ(1));
  c = mrb_define_class_under(mrb, awkward, "Yields", awkward);
  mrb_define_method(mrb, c, "act", yields, MRB_ARGS_REQ(1));
  c = mrb_define_class_under(mrb, awkward, "Sends", awkward);
  mrb_define_method(mrb, c, "act", sends, MRB_ARGS_REQ(1));
  c = mrb_define_class_under(mrb, awkward, "Continues", awkward);
  mrb_define_method(mrb, c, "act", continues, MRB_ARGS_REQ(1));
  c = mrb_define_class_under(mrb, awkward, "Protects", awkward);
  mrb_define_method(mrb, c, "act", protects, MRB_ARGS_REQ(1));
  c = mrb_define_class_under(mrb, awkward, "Pauses", awkward);
  mrb_define_method(mrb, c, "act", pauses, MRB_ARGS_REQ(1));
  c = mrb_define_class_under(mrb, awkward, "Resumes", awkward);
  mrb_define_method(mrb, c, "act", resumes, MRB_ARGS_REQ(1));
}

void
mrb_awkward_gem_final(mrb_state *mrb)
{
  (void)mrb;
}
