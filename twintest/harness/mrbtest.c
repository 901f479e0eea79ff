/* Gives a program the helpers of mruby's own test driver, and those of the gem named by TWIN_GEM_TEST. */
#include <mruby.h>

/* The driver's main function wants these, but never runs. */
extern const uint8_t mrbtest_assert_irep[];
const uint8_t mrbtest_assert_irep[] = {0};
void
mrbgemtest_init(mrb_state *mrb)
{
  (void)mrb;
}

void mrb_init_test_driver(mrb_state *mrb, mrb_bool verbose);
#ifdef TWIN_GEM_TEST
void TWIN_GEM_TEST(mrb_state *mrb);
#endif

void
twin_prepare(mrb_state *mrb)
{
  mrb_init_test_driver(mrb, FALSE);
#ifdef TWIN_GEM_TEST
  TWIN_GEM_TEST(mrb);
#endif
}
