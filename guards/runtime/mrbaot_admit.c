/* Decides whether a call runs native code. Checking a method's facts costs as much as many of its calls would gain, so
   in each epoch it first waits, as bytecode, until it has been called often enough. */
#include "mrbaot_private.h"

/* A method's count of calls goes up to its `wait`. After a check that fails, it goes on from this. */
enum { FAILED = 0x10000 };

/* Each call that comes here only to run as bytecode costs about a hundred instructions. */
enum { MOST_FAILED_CALLS = 10000 };

static uint32_t
calls_to_wait(const aot_state *S, const aot_method *method)
{
  return S->gem->flags & AOT_IS_EAGER ? 0 : method->wait;
}

/* A name that the VM did not have could not be watched. */
static int
may_have_missing_name(const aot_state *S)
{
  return S->facts.symbol_count && S->facts.symbol_count != S->mrb->symidx + 1;
}

static AOT_COLD int
check(aot_state *S, const aot_method *method)
{
  int ok = mrbaot_check_method(S, method, S->mrb->c->ci->proc->upper);
  *aot_method_stamp(S, method) = S->facts.epoch + !ok;
  *aot_method_calls(S, method) = ok ? calls_to_wait(S, method) : (uint32_t)FAILED;
  return ok;
}

/* A method that may loop does not wait, and for it the way through here is cheap beside its work. */
static AOT_COLD int
call_again_after_failure(aot_state *S, const aot_method *method)
{
  uint32_t *calls = aot_method_calls(S, method);
  if (may_have_missing_name(S)) {
    S->facts.symbol_count = 0;
    mrbaot_forget_stamps(S);
    return !calls_to_wait(S, method) && check(S, method);
  }
  if (method->wait && *calls < FAILED + MOST_FAILED_CALLS) {
    ++*calls;
    int is_hopeless = *calls == FAILED + MOST_FAILED_CALLS && (S->gem->flags & AOT_DEMOTES);
    if (is_hopeless) mrbaot_uninstall(S, method, S->mrb->c->ci->proc);
  }
  return 0;
}

static int
admit(aot_state *S, const aot_method *method)
{
  uint32_t *stamp = aot_method_stamp(S, method);
  uint32_t *calls = aot_method_calls(S, method);
  if (*stamp != mrbaot_epoch + 1) {
    *stamp = mrbaot_epoch + 1;
    *calls = 0;
  }
  if (*calls < calls_to_wait(S, method)) {
    ++*calls;
    return 0;
  }
  return *calls < FAILED ? check(S, method) : call_again_after_failure(S, method);
}

int
mrbaot_admit(aot_state *S, const aot_method *method)
{
  AOT_ASSERT(mrbaot_bytecode_of(S->mrb->c->ci->proc) != S->mrb->c->ci->proc);
  if (admit(S, method)) return 1;
  /* Only without the hooks can an alias hold a native proc. */
  if (!mrbaot_findings.counter_works) aot_take_original_name(S, S->mrb->c->ci, method->name);
  return 0;
}
