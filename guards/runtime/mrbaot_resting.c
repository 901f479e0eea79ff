/* A hook that loses more than it gains rests: the VM passes it by. A main loop that only polls now may have much to do
   later, so the hook gets another trial after the next collection. That is the one clock which ticks at no cost: an
   object that nothing refers to is made, and freeing it wakes the hook. */
#include "mrbaot_private.h"
#include <mruby/data.h>
#include <mruby/opcode.h>

/* All that waking needs, since mrb_close may free the gem's state first. */
typedef struct {
  mrb_irep *shadow;
  mrb_code *mark, *jump; /* the jump is NULL where only an exit leads to the hook */
  mrb_code awake[AOT_JUMP_SIZE];
} alarm_clock;

static void
wake(mrb_state *mrb, void *data)
{
  alarm_clock *clock = (alarm_clock *)data;
  if (!clock) return;
  *clock->mark = OP_NOP;
  if (clock->jump) memcpy(clock->jump, clock->awake, sizeof clock->awake);
  mrb_irep_decref(mrb, clock->shadow);
  mrb_free(mrb, clock);
}

static mrb_value
set_alarm(mrb_state *mrb, void *data)
{
  static const mrb_data_type type = {"mrbaot", wake};
  const alarm_clock *clock = (const alarm_clock *)data;
  struct RData *holder = mrb_data_object_alloc(mrb, NULL, NULL, &type);
  holder->data = memcpy(mrb_malloc(mrb, sizeof *clock), clock, sizeof *clock);
  clock->shadow->refcnt++;
  return mrb_nil_value();
}

void
mrbaot_rest(aot_state *S, const aot_hook *hook)
{
  aot_shadow *shadow = AOT_PART(S, aot_shadow, shadows) + hook->body;
  shadow->debt = AOT_DEBT_LIMIT - AOT_DEBT_OF_TRIAL;

  alarm_clock clock;
  clock.shadow = (mrb_irep *)shadow->proc->body.irep;
  mrb_code *code = (mrb_code *)aot_code_of(S, hook->body, clock.shadow);
  if (aot_is_resting(code, hook)) return;
  clock.mark = code + hook->stub - AOT_MARK_SIZE;
  *clock.mark = OP_STOP;
  clock.jump = mrbaot_bypass(S, hook, code, clock.awake);
  /* Without memory for the alarm, it rests for good. */
  mrb_protect_error(S->mrb, set_alarm, &clock, NULL);
}
