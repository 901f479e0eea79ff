/* Makes the calls that targets stand for. A native callee is called without a VM frame, as any direct call is. Anything
   else is called out to, by mrbaot_call_out.c. */
#include "mrbaot_window.h"

mrb_value
mrbaot_invoke_reader(aot_state *S, mrb_value *record, const aot_target *target, int shape)
{
  (void)shape;
  return mrb_iv_get(S->mrb, *aot_call_registers(record), mrb_symbol(target->proc->e.env->stack[0]));
}

/* ---- native callees ---- */

static mrb_value
run_natively(aot_state *S, const aot_target *target)
{
  return mrbaot_run_frame(S, target->to.method);
}

static mrb_value
run_as_bytecode(aot_state *S, const aot_target *target)
{
  return mrbaot_run_bytecode(S->mrb, target->proc);
}

/* What a call of a native body knows. */
typedef struct {
  const aot_method *method;
  const struct RProc *proc; /* the method's, or the closure */
  struct RClass *owner;
  mrb_sym name;
  int kind; /* AOT_IN_METHOD, AOT_IN_BLOCK or both, and perhaps AOT_BY_SUPER */
} callee;

static __attribute__((noinline)) mrb_value
call_body_with_frame(aot_state *S, mrb_value *record, const callee *to, int shape, int is_native)
{
  aot_target target;
  target.to.method = to->method;
  target.proc = to->proc;
  target.found_in = to->owner;
  target.name = to->name;
  return mrbaot_call_with_frame(S, record, &target, shape, is_native ? run_natively : run_as_bytecode);
}

typedef struct {
  aot_state *S;
  const callee *to;
  int shape;
  mrb_value *from, *bound;
} binding;

static mrb_value
bind_arguments(mrb_state *mrb, void *data)
{
  binding *b = (binding *)data;
  (void)mrb;
  b->shape = mrbaot_bind(b->S, b->to->method->params, MRB_PROC_STRICT_P(b->to->proc), b->shape, b->from, b->bound);
  return mrb_nil_value();
}

/* Gives the shape that ENTER leaves, or -1 if the VM should see the call itself. */
static __attribute__((noinline)) int
bind(aot_state *S, const callee *to, int shape, mrb_value *from, mrb_value *bound)
{
  binding b = {S, to, shape, from, bound};
  mrb_bool failed = FALSE;
  if (MRB_ASPEC_REST(to->method->params) || aot_takes_keywords(to->method->params))
    mrb_protect_error(S->mrb, bind_arguments, &b, &failed);
  else
    bind_arguments(S->mrb, &b);
  return failed ? -1 : b.shape;
}

AOT_INLINE int
state_of_callee(int kind, int bound_shape, int advance)
{
  int keywords = bound_shape & AOT_SHAPE_KEYWORDS ? AOT_WITH_KEYWORDS : 0;
  return AOT_IN_CALLEE | kind | keywords | (bound_shape & AOT_SHAPE_COUNT) * AOT_PARAMS_UNIT |
         advance * AOT_ADVANCE_UNIT;
}

/* The frames that a callee's own count allows for builtins are its caller's too. */
enum { BUILTIN_FRAMES = 3 };

/* A call that stays native saves a send and an entry, as much as so many rounds of a small loop do. One whose arguments
   must be dealt out saves less. */
enum { LAPS_PER_PLAIN_CALL = 2, LAPS_PER_OTHER_CALL = 1 };

/* True if the VM must make the call. If not, the caller gives back the frames that this has taken. */
AOT_INLINE int
must_stay_out(aot_state *S, const aot_method *method, const mrb_value *sp, uint32_t laps)
{
  S->run.last_call = NULL;
  S->laps += laps;
#if defined(MRB_USE_TASK_SCHEDULER)
  if (AOT_RARE(*S->run.poll) && mrbaot_switch_due(S)) return 1;
#endif
  return aot_is_too_deep(S, sp + AOT_SLOTS(method->window), method->frames - BUILTIN_FRAMES);
}

/* True if the callee's exit says that it has not started, and then it is forgotten. */
static int
has_declined(aot_state *S, mrb_value *sp)
{
  sp = mrbaot_moved(S, sp);
  if (((const aot_word *)sp)->small != AOT_DECLINE) return 0;
  S->exiting = 0;
  *sp = mrb_nil_value();
  return 1;
}

static __attribute__((noinline)) mrb_value
call_body(aot_state *S, mrb_value *record, const callee *to, int shape)
{
  const aot_method *method = to->method;
  if ((shape & AOT_SHAPE_PROTECTED) || (method->flags & (AOT_SHARES_FRAME | AOT_STRICT)))
    return call_body_with_frame(S, record, to, shape & ~AOT_SHAPE_PROTECTED, 1);

  /* The bound arguments follow the call's own registers, and a block's Proc follows them. */
  int passed = aot_block_of_shape(shape) + 1, count = aot_bound_count(method->params);
  int advance = AOT_CALL_WORDS + passed + count + 1;
  mrb_value *sp = record + AOT_SLOTS(advance), *arguments = aot_call_registers(record) + passed;
  int spare_frames = S->run.spare_frames;
  int stays_out = must_stay_out(S, method, sp, LAPS_PER_OTHER_CALL);
  int bound_shape = stays_out ? -1 : bind(S, to, shape, aot_call_registers(record), arguments);
  mrb_value result = mrb_nil_value();
  if (bound_shape >= 0) {
    S->passed = 0;
    if (to->kind & AOT_IN_BLOCK) sp[-1] = arguments[count] = mrb_obj_value((void *)to->proc);
    aot_set_record(record, state_of_callee(to->kind, bound_shape, advance), mrb_symbol_value(to->name));
    result = method->start(S, sp, arguments, AOT_CALLED_NATIVELY);
    aot_note_return(S, record);
  }
  S->run.spare_frames = spare_frames;
  if (bound_shape < 0 || (S->exiting && has_declined(S, sp))) return call_body_with_frame(S, record, to, shape, 0);
  return result;
}

static callee
block_callee(const aot_method *method, const struct RProc *closure)
{
  callee to = {method, closure, closure->e.env->c, closure->e.env->mid, AOT_IN_BLOCK};
  return to;
}

mrb_value
mrbaot_invoke_method(aot_state *S, mrb_value *record, const aot_target *target, int shape)
{
  int kind = AOT_IN_METHOD | (shape & AOT_SHAPE_SUPER ? AOT_BY_SUPER : 0);
  callee to = {target->to.method, target->proc, target->found_in, target->name, kind};
  return call_body(S, record, &to, shape & ~AOT_SHAPE_SUPER);
}

/* ---- the usual call: the callee takes just the arguments that it is given, and needs no frame ---- */

AOT_INLINE int
plain_advance(int count)
{
  return AOT_CALL_WORDS + count + 3; /* with self, the block and a block's own Proc */
}

/* The record says what the callee is, since the target's row may be gone. */
static AOT_COLD mrb_value
call_plain_as_bytecode(aot_state *S, mrb_value *record)
{
  int state = (int)mrb_fixnum(*record), count = state % AOT_ADVANCE_UNIT / AOT_PARAMS_UNIT;
  mrb_value *registers = aot_call_registers(record);
  callee to = {NULL, NULL, aot_class_of(S->mrb, registers), mrb_symbol(record[AOT_SLOTS(1)]), AOT_IN_METHOD};
  if (state & AOT_IN_BLOCK)
    to = block_callee(NULL, mrb_proc_ptr(registers[count + 2]));
  else
    to.proc = mrbaot_bytecode_of(MRB_METHOD_PROC(mrb_method_search_vm(S->mrb, &to.owner, to.name)));
  return call_body_with_frame(S, record, &to, count, 0);
}

static AOT_COLD mrb_value
end_plain_call(aot_state *S, mrb_value *record)
{
  int advance = (int)mrb_fixnum(*mrbaot_moved(S, record)) / AOT_ADVANCE_UNIT;
  return has_declined(S, record + AOT_SLOTS(advance)) ? call_plain_as_bytecode(S, record) : mrb_nil_value();
}

AOT_INLINE mrb_value
call_plainly(aot_state *S, mrb_value *record, const aot_method *method, int count)
{
  mrb_value *sp = record + AOT_SLOTS(plain_advance(count));
  int spare_frames = S->run.spare_frames;
  if (AOT_RARE(must_stay_out(S, method, sp, LAPS_PER_PLAIN_CALL))) {
    S->run.spare_frames = spare_frames;
    return call_plain_as_bytecode(S, record);
  }
  S->passed = 0;
  mrb_value result = method->start(S, sp, aot_call_registers(record), AOT_CALLED_NATIVELY);
  S->run.spare_frames = spare_frames;
  aot_note_return(S, record);
  return AOT_RARE(S->exiting) ? end_plain_call(S, record) : result;
}

mrb_value
mrbaot_invoke_plain_method(aot_state *S, mrb_value *record, const aot_target *target, int shape)
{
  const aot_method *method = target->to.method;
  if (AOT_RARE(shape != (int)MRB_ASPEC_REQ(method->params))) return mrbaot_invoke_method(S, record, target, shape);
  aot_set_record(record, state_of_callee(AOT_IN_METHOD, shape, plain_advance(shape)), mrb_symbol_value(target->name));
  return call_plainly(S, record, method, shape);
}

mrb_value
mrbaot_invoke_plain_block(aot_state *S, mrb_value *record, const aot_target *target, int shape)
{
  const aot_method *method = target->to.method;
  if (AOT_RARE(shape != (int)MRB_ASPEC_REQ(method->params))) return mrbaot_invoke_block(S, record, target, shape);
  mrb_value *registers = aot_call_registers(record), closure = *registers;
  const struct REnv *env = mrb_proc_ptr(closure)->e.env;
  *registers = env->stack[0];
  record[AOT_SLOTS(plain_advance(shape)) - 1] = registers[shape + 2] = closure;
  aot_set_record(record, state_of_callee(AOT_IN_BLOCK, shape, plain_advance(shape)), mrb_symbol_value(env->mid));
  return call_plainly(S, record, method, shape);
}

/* ---- other bodies ---- */

mrb_value
mrbaot_invoke_defined_method(aot_state *S, mrb_value *record, const aot_target *target, int shape)
{
  callee to = {target->to.method, target->proc, target->found_in, target->name, AOT_IN_METHOD | AOT_IN_BLOCK};
  return call_body(S, record, &to, shape);
}

/* Its frame bears the original's name, by which a lookup may find another method, as it would after `super`. */
mrb_value
mrbaot_invoke_alias(aot_state *S, mrb_value *record, const aot_target *target, int shape)
{
  callee to = {target->to.method, target->proc->upper, target->found_in, target->name, AOT_IN_METHOD | AOT_BY_SUPER};
#ifdef MRB_PROC_ALIAS
  to.name = target->proc->body.mid;
#endif
  return call_body(S, record, &to, shape);
}

mrb_value
mrbaot_invoke_missing(aot_state *S, mrb_value *record, const aot_target *target, int shape)
{
  const aot_method *method = target->to.method;
  mrb_value *registers = aot_call_registers(record);
  for (int r = aot_block_of_shape(shape); r > 0; r--) registers[r + 1] = registers[r];
  registers[1] = mrb_symbol_value(target->name);
  callee to = {method, target->proc, target->found_in, aot_symbol(S, method->name), AOT_IN_METHOD};
  return call_body(S, record, &to, shape + 1);
}

mrb_value
mrbaot_invoke_block(aot_state *S, mrb_value *record, const aot_target *target, int shape)
{
  mrb_value *self = aot_call_registers(record);
  const struct RProc *closure = mrb_proc_ptr(*self);
  *self = closure->e.env->stack[0];
  callee to = block_callee(target->to.method, closure);
  return call_body(S, record, &to, shape);
}

int
mrbaot_invoke_at(aot_state *S, mrb_value *sp, const aot_target *target, int number)
{
  const aot_site *site = S->gem->sites + number;
  mrb_value *record = &AOT_ROOT(site->advance), *result = &AOT_ROOT(site->result);
  AOT_ROOT(0) = mrb_fixnum_value(number);
  if (site->nil_register) aot_call_registers(record)[site->nil_register] = mrb_nil_value();
  mrb_value v = target->invoke(S, record, target, site->shape);
  if (AOT_RARE(S->exiting)) return 1;
  *result = v;
  return 0;
}
