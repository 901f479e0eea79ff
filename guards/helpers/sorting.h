/* Array#sort! without a block. No VM's sort is stable, so native code only sorts where every algorithm must agree:
   where no two elements are equal, or those that are cannot be told apart. */

// helper: aot_is_sortable
/* True if all elements are numbers, or all are Strings: the VM orders those without a send. */
AOT_CALLED int
aot_is_sortable(aot_state *S, mrb_value array)
{
  if (mrb_string_p(aot_array_at(array, 0))) return aot_all_of(S, array, 1u << AOT_STRING);
  return aot_all_of(S, array, 1u << AOT_INTEGER | 1u << AOT_FLOAT);
}

// helper: aot_are_comparable
/* True for two numbers, two Strings, or two Arrays of as many such pairs. If each of several values is comparable
   with the first, all are with each other. */
AOT_CALLED int
aot_are_comparable(aot_state *S, mrb_value a, mrb_value b, int depth)
{
  int order;
  if (!aot_is(S, a, 1u << AOT_ARRAY)) {
    int is_exact = !mrb_fixnum_p(a) || aot_is_exact_float(mrb_fixnum(a)); /* a third may be a Float */
    return is_exact && aot_order_of(S, a, b, &order);
  }
  if (depth == 0 || !mrb_array_p(b) || RARRAY_LEN(a) != RARRAY_LEN(b)) return 0;
  for (mrb_int i = 0; i < RARRAY_LEN(a); i++) {
    if (!aot_are_comparable(S, RARRAY_PTR(a)[i], RARRAY_PTR(b)[i], depth - 1)) return 0;
  }
  return 1;
}

// helper: aot_are_numbered_rows
/* True for comparable Arrays that end in ascending Integers, as sort_by makes them. */
AOT_CALLED int
aot_are_numbered_rows(aot_state *S, const mrb_value *rows, mrb_int count)
{
  enum { DEEPEST = 3 };
  for (mrb_int i = 0; i < count; i++) {
    if (!mrb_array_p(rows[i]) || !aot_are_comparable(S, rows[i], rows[0], DEEPEST)) return 0;
    mrb_value number = aot_array_at(rows[i], -1);
    if (!mrb_fixnum_p(number)) return 0;
    if (i > 0 && mrb_fixnum(number) <= mrb_fixnum(aot_array_at(rows[i - 1], -1))) return 0;
  }
  return 1;
}

// helper: aot_compare
/* The order of two values that are comparable. */
AOT_CALLED int
aot_compare(aot_state *S, mrb_value a, mrb_value b)
{
  int order = 0;
  if (!mrb_array_p(a)) return aot_order_of(S, a, b, &order), order;
  const mrb_value *x = RARRAY_PTR(a), *y = RARRAY_PTR(b), *end = x + RARRAY_LEN(a);
  for (; x < end && !order; x++, y++) {
    int are_small = mrb_fixnum_p(*x) && mrb_fixnum_p(*y);
    order = are_small ? aot_order(mrb_fixnum(*x), mrb_fixnum(*y)) : aot_compare(S, *x, *y);
  }
  return order;
}

// helper: aot_sorts_before
AOT_INLINE int
aot_sorts_before(aot_state *S, mrb_value a, mrb_value b)
{
  return mrb_fixnum_p(a) ? mrb_fixnum(a) < mrb_fixnum(b) : aot_compare(S, a, b) < 0;
}

// helper: aot_sift_down
/* Puts v into the heap, at the hole or below it. */
AOT_INLINE void
aot_sift_down(aot_state *S, mrb_value *heap, size_t size, size_t hole, mrb_value v)
{
  for (size_t child; (child = 2 * hole + 1) < size; hole = child) {
    if (child + 1 < size && aot_sorts_before(S, heap[child], heap[child + 1])) child++;
    if (!aot_sorts_before(S, v, heap[child])) break;
    heap[hole] = heap[child];
  }
  heap[hole] = v;
}

// helper: aot_heapsort
AOT_CALLED void
aot_heapsort(aot_state *S, mrb_value *elements, size_t count)
{
  for (size_t parent = count / 2; parent-- > 0;) aot_sift_down(S, elements, count, parent, elements[parent]);
  while (count-- > 1) {
    mrb_value last = elements[count];
    elements[count] = elements[0];
    aot_sift_down(S, elements, count, 0, last);
  }
}

// helper: aot_are_small_integers
AOT_INLINE int
aot_are_small_integers(const mrb_value *elements, mrb_int count)
{
  while (count > 0 && mrb_fixnum_p(elements[count - 1])) count--;
  return count == 0;
}

// helper: aot_array_sort
/* Gives undef if the VM must make the call. */
AOT_CALLED mrb_value
aot_array_sort(aot_state *S, mrb_func_t function, mrb_value array)
{
  struct RArray *a = mrb_ary_ptr(array);
  if (mrb_frozen_p(a)) return mrb_undef_value();
  int has_one_order =
      aot_are_small_integers(ARY_PTR(a), ARY_LEN(a)) || aot_are_numbered_rows(S, ARY_PTR(a), ARY_LEN(a));
  if (has_one_order && ARY_LEN(a) > 1) {
    mrb_ary_modify(S->mrb, a);
    aot_heapsort(S, ARY_PTR(a), (size_t)ARY_LEN(a));
    return array;
  }
  return aot_is_sortable(S, array) ? aot_builtin(S, function, array, 0, NULL) : mrb_undef_value();
}
