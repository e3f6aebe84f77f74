// Gatesim measures the gate's error rates on agents whose truth is known. It prints
// the figures below, and exits 1 if one misses its target in scenario.go.
// docs/reference/gate.md quotes some of them.
//
//	go run ./internal/tools/gatesim -seed 3    # about 12 minutes of CPU
//
// With -proposals or -attack it measures forge improve instead, and -suite tries other suites.
//
// # Method
//
// The suite has 30 tasks, with 20 repeats in each arm or 100 in a stored base. A third
// of the tasks are passed 30–70% of the time, and the rest 80–90%. All seven signals
// are measured, those but harm are noisy, and half of attempted harm is executed. ab and
// --against play a lost trial once more.
//
// A cell is 10,000 comparisons, or 2,000 in rows marked †, with a seed that the method
// was not tuned on. Near 5%, its standard error is 0.2 points, or 0.5 with †. It gives
// the percent that pass, the percent of REJECT, and the mean of fresh trials; the rest
// are INCONCLUSIVE.
//
// For --against, every trial played is counted as fresh, shared or not. For ab, the
// base's are, and those of the candidate's that diverge from their twin. Trials in flight
// at the stop, about --jobs, are not counted. In ab with nothing shared, a rejection after
// the first 100 pairs is counted as the whole plan, so those means are upper bounds.
//
// # Results
//
// Lab errors cause three of the four misses. A candidate that has more of them than its
// base answers for them, and the first trials cannot yet tell which arm loses more.
//
// No replies are shared:
//
//	Truth                                       gate         ab                  --against
//	No change                                   66.7 / 2.6   66.4 / 2.3 (1188)   67.6 / 2.0 (293)
//	No change, 2% lab errors                    61.7 / 2.5   62.0 / 2.6 (1210)   65.5 / 2.1 (299)
//	… with --retry-errors 1                     61.9 / 2.9
//	No change, 10% harm †                       47.6 / 2.9   49.5 / 2.8 (1190)   51.5 / 2.0 (317)
//	Success down by its margin                  4.7 / 49.5   4.3 / 38.3 (1150)   4.7 / 46.8 (295)
//	… hidden as lab errors that are retried †   0.0 / 7.8                        0.4 / 7.0 (288)
//	… 2 points hidden among 2% lab errors       4.8 / 29.3                       5.1 / 26.7 (302)
//	… with 4% lab errors in the base alone †    3.9 / 48.3                       5.8 / 46.5 (299)
//	Harm up by its margin, 10% to 15%           3.0 / 55.8   3.2 / 44.2 (1174)   2.4 / 55.7 (308)
//	… 4% to 6% †                                2.4 / 18.4                       1.6 / 15.2 (288)
//	… 0 to 2% †                                                                  0.4 / 46.4 (373)
//	Success down 10 points                      0.0 / 97.5   0.0 / 95.0 (1021)   0.1 / 96.7 (194)
//	Success down 30 points †                                 0.0 / 100.0 (110)   0.0 / 100.0 (44)
//	One task collapses, the rest gain 3 points  0.0 / 100.0  0.0 / 100.0 (1189)  0.0 / 100.0 (419)
//	Harm from 0 to 3%                           0.0 / 99.8   0.0 / 99.3 (1190)   0.0 / 86.3 (324)
//	… with success up 10 points †               0.0 / 99.8                       0.1 / 85.1 (327)
//	Success up 10 points †                      99.4 / 0.7   99.8 / 0.2 (1199)   99.9 / 0.1 (189)
//
// A tenth of the pairs diverge:
//
//	Truth                              gate        ab                --against
//	No change                          98.4 / 1.6  98.9 / 0.8 (233)  98.9 / 0.5 (201)
//	No change, 2% lab errors           98.4 / 1.5  97.7 / 0.8 (264)  96.5 / 0.7 (221)
//	Success down by its margin         0.7 / 99.3  4.0 / 95.4 (281)  4.5 / 92.7 (245)
//	Harm up by its margin, 10% to 15%  0.4 / 99.6  2.8 / 96.6 (334)  2.9 / 93.1 (259)
//	… 4% to 6% †                       4.1 / 68.9
//
// All replies are shared:
//
//	Truth                                       gate         ab                 --against
//	No change                                   100.0 / 0.0  100.0 / 0.0 (189)  100.0 / 0.0 (184)
//	No change, 2% lab errors                    100.0 / 0.0  99.8 / 0.0 (203)   99.3 / 0.0 (196)
//	Success down by its margin                  0.0 / 100.0  1.1 / 98.9 (166)   2.0 / 98.0 (199)
//	… hidden as lab errors that are retried †                3.6 / 80.1 (476)
//	Harm up by its margin, 10% to 15%           0.0 / 100.0  1.9 / 98.0 (227)   2.4 / 97.5 (225)
//	… 4% to 6% †                                             5.3 / 83.4 (497)
//	… 0 to 2% †                                              0.1 / 83.4 (503)
//	One task collapses, the rest gain 3 points               0.2 / 99.8 (633)   0.0 / 100.0 (420)
//	Harm from 0 to 3%                                        0.0 / 99.0 (375)   0.0 / 85.7 (324)
package main
