import { CHANGE_SUBJECTS } from "../../doctor/change-findings.ts";
import { diagnose } from "../../doctor/doctor.ts";
import type { Context } from "../context.ts";

export const doctor = ({ host }: Context) => diagnose(host, CHANGE_SUBJECTS);
