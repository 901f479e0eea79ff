/* Makes the calls that targets stand for.

   A native callee is called without a VM frame, as any direct call is. Anything else gets the frame that OP_SEND would
   push, over stand-ins for the callers, and may do whatever it likes. What it did is tested afterwards: if it raised,
   moved the stack, redefined something, left frames behind or switched, the run exits and its record says what is left
   for the VM. */
#include "mrbaot_stand_ins.h"
#include "mrbaot_window.h"
#ifndef MRB_USE_CXX_EXCEPTION
#include <mruby/throw.h>
#endif

/* ---- calls with a frame ---- */

AOT_INLINE mrb_value
run_callee(aot_state *S, const aot_target *target, aot_frame_runner *run)
{
  return AOT_LIKELY(!run) ? target->to.function(S->mrb, *S->mrb->c->ci->stack) : run(S, target);
}

#ifdef MRB_USE_CXX_EXCEPTION
typedef struct {
  aot_state *S;
  const aot_target *target;
  aot_frame_runner *run;
} framed_call;

static mrb_value
run_protected(mrb_state *mrb, void *data)
{
  const framed_call *call = (const framed_call *)data;
  (void)mrb;
  return run_callee(call->S, call->target, call->run);
}

/* Whatever the callee throws is left in mrb->exc. C cannot catch a C++ exception by itself. */
static mrb_value
attempt(aot_state *S, const aot_target *target, aot_frame_runner *run)
{
  framed_call call = {S, target, run};
  mrb_bool threw;
  mrb_value result = mrb_protect_error(S->mrb, run_protected, &call, &threw);
  if (threw) S->mrb->exc = mrb_obj_ptr(result);
  return result;
}
#else
/* Whatever the callee throws is left in mrb->exc. The caller puts mrb->jmp back. */
static __attribute__((noinline)) mrb_value
attempt(aot_state *S, const aot_target *target, aot_frame_runner *run)
{
  struct mrb_jmpbuf own;
  S->mrb->jmp = &own;
  if (MRB_SETJMP(own.impl) != 0) return mrb_nil_value();
  mrb_value result = run_callee(S, target, run);
  __asm__ volatile("" : : "r"(&own)); /* so that the call is no tail call */
  return result;
}
#endif

static int
must_give_way(aot_state *S)
{
#ifdef MRB_USE_TASK_SCHEDULER
  if (S->mrb->c->status == MRB_TASK_STOPPED) return 1;
#endif
  return S->run.poll && AOT_RARE(*S->run.poll) && mrbaot_switch_due(S);
}

/* True if native code can go on, now that the callee's frame has been popped. */
AOT_INLINE int
is_undisturbed(aot_state *S, const struct mrb_context *c)
{
  return (uintptr_t)c->stbase == S->run.stack_start && mrbaot_changes == S->run.changes && !must_give_way(S);
}

/* Says what the callee has left for the VM, or gives 0 if it has only returned. It leaves the callee's context current.
 */
static AOT_COLD int
sort_out(aot_state *S, struct mrb_context *c, ptrdiff_t callee, mrb_value *result)
{
  mrb_state *mrb = S->mrb;
  int state = 0;
  if (mrb->c != c) {
    S->switched_to = mrb->c;
    mrb->c = c;
    state = AOT_KEEPS_FRAMES | AOT_SUSPENDS;
    if (c->ci < c->cibase + callee) {
      c->ci++;
      state |= AOT_WAS_POPPED;
    }
  }
  if (mrb->exc) {
    *result = mrb_obj_value(mrb->exc);
    mrb->exc = NULL;
    mrb_gc_protect(mrb, *result);
    while (c->ci > c->cibase + callee && c->ci->cci == AOT_FROM_C) mrbaot_pop_frame(mrb);
    return (state & AOT_WAS_POPPED) | AOT_KEEPS_FRAMES | AOT_THROWS;
  }
  if (state) return state;
  if (c->ci->cci != AOT_FROM_VM) return AOT_KEEPS_FRAMES | AOT_SUSPENDS;
  if (c->ci > c->cibase + callee) {
    /* It has put bytecode in its place, under one more frame for the VM to pop. */
    c->ci->stack[0] = *result;
    c->ci--;
    return AOT_KEEPS_FRAMES;
  }
  return 0;
}

/* Ends a call that did more than return, or that has an env or a block to see to. */
static AOT_COLD mrb_value
end_slowly(aot_state *S, struct mrb_context *c, ptrdiff_t callee, mrb_value block, mrb_value result, int *state)
{
  mrb_state *mrb = S->mrb;
  *state = sort_out(S, c, callee, &result);
  if (*state) return result;
  mrb_gc_protect(mrb, result);
  mrbaot_orphan_from(c->ci - 1, block);
  int is_popped = mrbaot_pop_frame(mrb);
  /* The run's top frame may have this place, and must not keep the block. */
  memset(c->ci + 1, 0, sizeof *c->ci);
  c->ci[1].u.target_class = mrb->object_class;
  if (is_popped) return result;
  *state = AOT_THROWS;
  return mrb_obj_value(mrb->nomem_err);
}

static mrb_value
reserve_one_more(mrb_state *mrb, void *data)
{
  (void)data;
  mrbaot_reserve_frames(mrb, mrb->c->ciend - mrb->c->cibase + 1);
  return mrb_nil_value();
}

/* Has the VM allocate more frames, by a call from above the record. Gives what that raised, or nil. */
static AOT_COLD mrb_value
grow_frames(aot_state *S, mrb_value *record, int shape)
{
  struct mrb_context *c = S->mrb->c;
  mrb_bool failed;
  aot_forget_stand_ins(&S->run);
  c->ci->proc = NULL;
  c->ci->stack = aot_call_registers(record) + aot_block_of_shape(shape) + 1;
  mrb_value error = mrb_protect_error(S->mrb, reserve_one_more, NULL, &failed);
  return failed ? error : mrb_nil_value();
}

/* Writes the stand-ins where the VM has had to allocate frames first. Gives NULL, and the error, if it could not. */
static AOT_COLD mrb_callinfo *
stand_in_after_growing(aot_state *S, mrb_value *record, int shape, mrb_value *error)
{
  mrb_callinfo *ci = NULL;
  while (!ci && mrb_nil_p(*error)) {
    *error = grow_frames(S, mrbaot_moved(S, record), shape);
    if (mrb_nil_p(*error)) ci = mrbaot_stand_in(S, mrbaot_moved(S, record));
  }
  return ci;
}

/* Puts the top frame back above the window. */
AOT_INLINE void
restore_top(aot_state *S, struct mrb_context *c, const struct RProc *top_proc, mrb_value *limit)
{
  mrb_callinfo *top = c->ci = c->cibase + S->run.top;
  top->proc = top_proc;
  top->stack = limit;
}

static AOT_COLD mrb_value
exit_after_call(aot_state *S, mrb_value *record, int state, const struct RProc *top_proc, mrb_value result)
{
  if (!(state & AOT_KEEPS_FRAMES)) restore_top(S, S->mrb->c, top_proc, mrbaot_moved(S, S->run.limit));
  mrb_gc_arena_restore(S->mrb, S->arena);
  aot_set_record(mrbaot_moved(S, record), state, result);
  S->exiting = 1;
  return result;
}

static mrb_value
call_with_frame(aot_state *S, mrb_value *record, const aot_target *target, int shape, aot_frame_runner *run)
{
  mrb_state *mrb = S->mrb;
  struct mrb_context *c = mrb->c;
  const struct RProc *top_proc = c->ci->proc;
  mrb_value *registers = aot_call_registers(record), *frame = S->run.frame;

  mrb_callinfo *ci = aot_write_stand_ins(S, c, record);
  if (AOT_RARE(!ci)) {
    mrb_value error = mrb_nil_value();
    ci = stand_in_after_growing(S, record, shape, &error);
    if (!ci) return exit_after_call(S, record, AOT_THROWS, top_proc, error);
    registers = mrbaot_moved(S, registers);
    frame = mrbaot_moved(S, frame);
  }
  c->cibase[S->run.outermost].stack = frame;
  ptrdiff_t callee_offset = (char *)ci - (char *)c->cibase;
  mrb_value block = registers[aot_block_of_shape(shape)];
  memset(ci, 0, sizeof *ci);
  aot_set_shape(ci, shape);
  ci->mid = target->name;
  ci->proc = target->proc;
  ci->stack = registers;
  ci->u.target_class = target->found_in;
  if (AOT_RARE(!mrb_nil_p(block))) aot_give_block(S, ci, block);
  c->ci = ci;

  aot_suspension own, *outer = S->suspension;
  struct mrb_jmpbuf *outer_jump = mrb->jmp;
  own.is_used = 0;
  S->suspension = &own;
  mrb_value result = attempt(S, target, run);
  mrb->jmp = outer_jump;
  S->suspension = outer;
  if (AOT_RARE(own.is_used)) {
    S->run = own.run;
    S->arena = own.arena;
  }
#ifdef MRB_UTF8_STRING
  S->cursor.string = NULL;
#endif
  S->laps++;
  aot_look_for_changes(S);

  ci = (mrb_callinfo *)(void *)((char *)c->cibase + callee_offset);
  int has_only_returned = !mrb->exc && mrb->c == c && c->ci == ci && mrb_nil_p(block) && !ci->cci;
  int has_own_class = ci->u.target_class && ci->u.target_class->tt != MRB_TT_ENV;
  if (AOT_RARE(!has_only_returned || !has_own_class)) {
    int state;
    result = end_slowly(S, c, ci - c->cibase, block, result, &state);
    if (state) return exit_after_call(S, record, state, top_proc, result);
  }
  if (AOT_RARE(!is_undisturbed(S, c))) return exit_after_call(S, record, 0, top_proc, result);
  restore_top(S, c, top_proc, S->run.limit);
  mrb_gc_arena_restore(mrb, S->arena);
  return result;
}

mrb_value
mrbaot_invoke_function(aot_state *S, mrb_value *record, const aot_target *target, int shape)
{
  return call_with_frame(S, record, target, shape, NULL);
}

mrb_value
mrbaot_call_with_frame(aot_state *S, mrb_value *record, const aot_target *target, int shape, aot_frame_runner *run)
{
  return call_with_frame(S, record, target, shape, run);
}

mrb_value
mrbaot_invoke_reader(aot_state *S, mrb_value *record, const aot_target *target, int shape)
{
  (void)shape;
  return mrb_iv_get(S->mrb, *aot_call_registers(record), mrb_symbol(target->proc->e.env->stack[0]));
}

static mrb_value
interpolate(mrb_state *mrb, mrb_value string)
{
  mrb_str_concat(mrb, string, mrb->c->ci->stack[1]);
  return string;
}

/* Its frame has no name, so no backtrace shows it. */
static mrb_value
invoke_interpolation(aot_state *S, mrb_value *record, const aot_target *target, int shape)
{
  aot_target in_object = *target;
  in_object.found_in = S->mrb->object_class;
  return call_with_frame(S, record, &in_object, shape, NULL);
}

const aot_target *
mrbaot_interpolation(const aot_state *S)
{
  static const aot_target target = {NULL, 0, 0, invoke_interpolation, {interpolate}, NULL, NULL};
  return S->run.needs || !aot_sees_changes(S) ? NULL : &target;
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
  int kind; /* AOT_IN_METHOD, AOT_IN_BLOCK, or both */
} callee;

static __attribute__((noinline)) mrb_value
call_body_with_frame(aot_state *S, mrb_value *record, const callee *to, int shape, int is_native)
{
  aot_target target;
  target.to.method = to->method;
  target.proc = to->proc;
  target.found_in = to->owner;
  target.name = to->name;
  return call_with_frame(S, record, &target, shape, is_native ? run_natively : run_as_bytecode);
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

/* True if the VM must make the call. If not, the caller gives back the frames that this has taken. */
AOT_INLINE int
must_stay_out(aot_state *S, const aot_method *method, const mrb_value *sp)
{
  S->run.last_call = NULL;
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
  int bound_shape = must_stay_out(S, method, sp) ? -1 : bind(S, to, shape, aot_call_registers(record), arguments);
  mrb_value result = mrb_nil_value();
  if (bound_shape >= 0) {
    S->passed = 0;
    if (to->kind & AOT_IN_BLOCK) sp[-1] = arguments[count] = mrb_obj_value((void *)to->proc);
    aot_set_record(record, state_of_callee(to->kind, bound_shape, advance), mrb_symbol_value(to->name));
    result = method->start(S, sp, arguments, AOT_CALLED_NATIVELY);
  }
  S->run.spare_frames = spare_frames;
  if (bound_shape < 0 || (S->exiting && has_declined(S, sp))) return call_body_with_frame(S, record, to, shape, 0);
  return result;
}

static callee
method_callee(const aot_target *target)
{
  callee to = {target->to.method, target->proc, target->found_in, target->name, AOT_IN_METHOD};
  return to;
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
  callee to = method_callee(target);
  return call_body(S, record, &to, shape);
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
  callee to = {NULL, NULL, mrb_class(S->mrb, *registers), mrb_symbol(record[AOT_SLOTS(1)]), AOT_IN_METHOD};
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
  if (AOT_RARE(must_stay_out(S, method, sp))) {
    S->run.spare_frames = spare_frames;
    return call_plain_as_bytecode(S, record);
  }
  S->passed = 0;
  mrb_value result = method->start(S, sp, aot_call_registers(record), AOT_CALLED_NATIVELY);
  S->run.spare_frames = spare_frames;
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
mrbaot_invoke_into(aot_state *S, mrb_value *record, const aot_target *target, int shape, mrb_value *result)
{
  mrb_value v = target->invoke(S, record, target, shape);
  if (AOT_RARE(S->exiting)) return 1;
  *result = v;
  return 0;
}
