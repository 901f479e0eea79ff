/* A hook that loses more than it gains rests: the VM passes it by. A main loop that only polls now may have much to do
   later, so the hook gets another trial. Counting the VM's passes would cost time, so two other clocks say when:

   - The next collection. An object that nothing refers to is made, and freeing it wakes the hook.
   - The work of other native code, whose gain pays for the trial. With a large heap, a collection may be far off. */
#include "mrbaot_private.h"
#include <mruby/data.h>

/* In runs and laps, each of which gains about AOT_CREDIT_RUN: some fifty times what a failed trial loses. */
enum { WORK_FOR_A_TRIAL = 4000 };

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
  *clock->mark = AOT_AWAKE;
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
  clock.mark = &aot_mark_of(code, hook);
  int has_alarm = !AOT_SAVES_FLASH && *clock.mark == AOT_AWAKE_BEFORE_ALARM;
  *clock.mark = AOT_RESTING;
  clock.jump = mrbaot_bypass(S, hook, code, clock.awake);
  if (!AOT_SAVES_FLASH && S->work_to_trial <= UINT16_MAX - WORK_FOR_A_TRIAL) S->work_to_trial += WORK_FOR_A_TRIAL;
  /* Without memory for the alarm, no collection wakes it. */
  if (!has_alarm) mrb_protect_error(S->mrb, set_alarm, &clock, NULL);
}

static void
wake_before_alarm(aot_state *S, const aot_hook *hook)
{
  const struct RProc *shadow = AOT_PART(S, aot_shadow, shadows)[hook->body].proc;
  if (!shadow) return;
  mrb_code *code = (mrb_code *)aot_code_of(S, hook->body, shadow->body.irep);
  if (!aot_is_resting(code, hook)) return;
  aot_mark_of(code, hook) = AOT_AWAKE_BEFORE_ALARM;
  mrbaot_lead_to_stub(S, hook, code);
}

void
mrbaot_earn_trial(aot_state *S)
{
  /* The laps of a run that is only suspended count once it has ended. */
  uint32_t laps = S->suspension ? 0 : S->laps;
  if (laps < S->work_to_trial - 1u) {
    S->work_to_trial = (uint16_t)(S->work_to_trial - 1u - laps);
    return;
  }
  S->work_to_trial = 0;
  /* Every hook has a row among the ways back. */
  for (int i = 0; i < S->gem->n_resumes; i++) wake_before_alarm(S, &S->gem->hooks[S->gem->resumes[i].hook]);
}
