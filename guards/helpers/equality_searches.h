/* Searches by ==. `identity` is the fact that Object's == is identity. Undef or -1 says that the VM must compare. */

// helper: aot_others_equal
AOT_CALLED int
aot_others_equal(aot_state *S, mrb_value a, mrb_value b, int identity)
{
  if (mrb_fixnum_p(a))
    return aot_is_heap(b) ? (mrb_string_p(b) || mrb_array_p(b) || mrb_object_p(b) ? 0 : -1)
           : aot_is(S, b, 1u << AOT_FLOAT | 1u << AOT_INTEGER) ? -1
                                                               : 0;
  if (mrb_symbol_p(a) || !mrb_test(a) || mrb_true_p(a)) return aot_identical(S, a, b);
  if (aot_is(S, a, 1u << AOT_STRING)) return mrb_string_p(b) && aot_text_equal(aot_text_of(a), aot_text_of(b));
#ifndef MRB_NO_FLOAT
  if (mrb_float_p(a)) return mrb_float_p(b) && !isnan(mrb_float(a)) ? mrb_float(a) == mrb_float(b) : -1;
#endif
  return aot_is_heap(a) && !mrb_integer_p(a) && mrbaot_holds_for(S, a, identity) ? aot_identical(S, a, b) : -1;
}

// helper: aot_equal
AOT_INLINE int
aot_equal(aot_state *S, mrb_value a, mrb_value b, int identity)
{
  return mrb_fixnum_p(a) && mrb_fixnum_p(b) ? mrb_fixnum(a) == mrb_fixnum(b) : aot_others_equal(S, a, b, identity);
}

// helper: aot_verdict
AOT_INLINE mrb_value
aot_verdict(int equal)
{
  return equal < 0 ? mrb_undef_value() : mrb_bool_value(equal != 0);
}

// helper: aot_array_index
/* `step` is 1, or -1 to search from the end. */
AOT_CALLED mrb_value
aot_array_index(aot_state *S, mrb_value array, mrb_value wanted, int step, int identity)
{
  const mrb_value *elements = RARRAY_PTR(array);
  mrb_int size = RARRAY_LEN(array), end = step > 0 ? size : -1;
  for (mrb_int i = step > 0 ? 0 : size - 1; i != end; i += step) {
    int equal = aot_equal(S, elements[i], wanted, identity);
    if (equal) return equal < 0 ? mrb_undef_value() : mrb_fixnum_value(i);
  }
  return mrb_nil_value();
}

// helper: aot_arrays_equal
AOT_CALLED int
aot_arrays_equal(aot_state *S, mrb_value a, mrb_value b, int depth, int identity)
{
  if (!mrb_array_p(b) || RARRAY_LEN(a) != RARRAY_LEN(b)) return 0;
  if (mrb_ptr(a) == mrb_ptr(b)) return 1;
  const mrb_value *x = RARRAY_PTR(a), *y = RARRAY_PTR(b), *end = x + RARRAY_LEN(a);
  for (; x < end; x++, y++) {
    int equal = depth && aot_is(S, *x, 1u << AOT_ARRAY) ? aot_arrays_equal(S, *x, *y, depth - 1, identity)
                                                        : aot_equal(S, *x, *y, identity);
    if (equal <= 0) return equal;
  }
  return 1;
}

// helper: aot_array_delete
/* Gives the last element that it took out. It decides about all of them before it moves any. */
AOT_CALLED mrb_value
aot_array_delete(aot_state *S, mrb_value array, mrb_value wanted, int identity)
{
  struct RArray *a = mrb_ary_ptr(array);
  mrb_int size = ARY_LEN(a), last = -1, kept = 0;
  for (mrb_int i = 0; i < size; i++) {
    int equal = aot_equal(S, ARY_PTR(a)[i], wanted, identity);
    if (equal < 0) return mrb_undef_value();
    if (equal) last = i;
  }
  if (last < 0) return mrb_nil_value();
  mrb_ary_modify(S->mrb, a);
  mrb_value *elements = ARY_PTR(a), taken = elements[last];
  for (mrb_int i = 0; i < size; i++) {
    if (i > last || !aot_equal(S, elements[i], wanted, identity)) elements[kept++] = elements[i];
  }
  ARY_SET_LEN(a, kept);
  return taken;
}

// helper: aot_is_element
/* Unlike index, this asks `wanted` about each element. */
AOT_CALLED int
aot_is_element(aot_state *S, mrb_value wanted, mrb_value array, int identity)
{
  int equal = 0;
  for (mrb_int i = 0; !equal && i < RARRAY_LEN(array); i++)
    equal = aot_equal(S, wanted, RARRAY_PTR(array)[i], identity);
  return equal;
}

// helper: aot_sift
/* The elements that `other` lacks or, if `common`, one of each that it has. Nil has them all. For a long one the VM
 * uses eql?. */
AOT_CALLED mrb_value
aot_sift(aot_state *S, mrb_value array, mrb_value other, int common, int identity)
{
  if (RARRAY_LEN(mrb_nil_p(other) ? array : other) > 32) return mrb_undef_value();
  mrb_value kept = mrb_ary_new_capa(S->mrb, mrb_nil_p(other) ? RARRAY_LEN(array) : 0);
  for (mrb_int i = 0; i < RARRAY_LEN(array); i++) {
    mrb_value element = RARRAY_PTR(array)[i];
    int found = mrb_nil_p(other) ? 1 : aot_is_element(S, element, other, identity);
    int repeated = common && found > 0 ? aot_is_element(S, element, kept, identity) : 0;
    if (found < 0 || repeated < 0) return mrb_undef_value();
    if (found == common && !repeated) aot_array_push(S, kept, element);
  }
  return kept;
}

// helper: aot_hash_has_value
AOT_CALLED mrb_value
aot_hash_has_value(aot_state *S, mrb_value hash, mrb_value wanted, int identity)
{
  const struct RHash *h = mrb_hash_ptr(hash);
  const aot_entry *entry = aot_hash_entries(h);
  int equal = 0;
  for (uint32_t left = h->size; left && !equal; entry++) {
    if (mrb_undef_p(entry->key)) continue;
    equal = aot_equal(S, wanted, entry->value, identity);
    left--;
  }
  return aot_verdict(equal);
}

// helper: aot_hash_key
AOT_CALLED mrb_value
aot_hash_key(aot_state *S, mrb_value hash, mrb_value wanted, int identity)
{
  const struct RHash *h = mrb_hash_ptr(hash);
  const aot_entry *entry = aot_hash_entries(h);
  for (uint32_t left = h->size; left; entry++) {
    if (mrb_undef_p(entry->key)) continue;
    int equal = aot_equal(S, entry->value, wanted, identity);
    if (equal) return equal < 0 ? mrb_undef_value() : entry->key;
    left--;
  }
  return mrb_nil_value();
}

// helper: aot_order_of
/* Sets the order of two numbers or two Strings. Gives 0 for any pair that the VM must compare. */
AOT_INLINE int
aot_order_of(aot_state *S, mrb_value a, mrb_value b, int *order)
{
  if (mrb_fixnum_p(a) && mrb_fixnum_p(b)) return *order = aot_order(mrb_fixnum(a), mrb_fixnum(b)), 1;
  if (aot_is(S, a, 1u << AOT_STRING) && mrb_string_p(b))
    return *order = (int)aot_text_compare(aot_text_of(a), aot_text_of(b)), 1;
#ifndef MRB_NO_FLOAT
  int a_is_exact = mrb_fixnum_p(a) ? aot_is_exact_float(mrb_fixnum(a)) : mrb_float_p(a);
  int b_is_exact = mrb_fixnum_p(b) ? aot_is_exact_float(mrb_fixnum(b)) : mrb_float_p(b);
  if (a_is_exact && b_is_exact) {
    mrb_float x = mrb_fixnum_p(a) ? (mrb_float)mrb_fixnum(a) : mrb_float(a);
    mrb_float y = mrb_fixnum_p(b) ? (mrb_float)mrb_fixnum(b) : mrb_float(b);
    *order = (x > y) - (x < y);
    return !isnan(x) && !isnan(y);
  }
#endif
  return 0;
}

// helper: aot_arrays_order
/* Array#<=>, which stops at the first difference. */
AOT_CALLED mrb_value
aot_arrays_order(aot_state *S, mrb_value a, mrb_value b)
{
  if (mrb_ptr(a) == mrb_ptr(b)) return mrb_fixnum_value(0);
  const mrb_value *x = RARRAY_PTR(a), *y = RARRAY_PTR(b);
  mrb_int common = RARRAY_LEN(a) < RARRAY_LEN(b) ? RARRAY_LEN(a) : RARRAY_LEN(b);
  for (mrb_int i = 0; i < common; i++) {
    int order;
    if (!aot_order_of(S, x[i], y[i], &order)) return mrb_undef_value();
    if (order) return mrb_fixnum_value(order);
  }
  return mrb_fixnum_value(aot_order(RARRAY_LEN(a), RARRAY_LEN(b)));
}
