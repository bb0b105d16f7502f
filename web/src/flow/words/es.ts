import type { Translation } from "../../i18n/words";
import type { en } from "./en";

export const es: Translation<typeof en> = {
  changedMeanwhile: "{{user}} ha cambiado esto mientras tanto",
  applyMine: "Aplicar lo mío encima",
  keepTheirs: "Conservar lo suyo",
  added: "añadido",
  removed: "eliminado",
  changed: "cambiado",
  allowHostTitle: "¿Permitir que este flujo use la máquina del servidor?",
  hostMeans: "Quien pueda editar este flujo podrá entonces leer y escribir todo lo que puede el servidor.",
  allowHost: "Permitirlo",
  fromNiFi: "esto es un archivo de NiFi. Para importarlo, pégalo en el lienzo y no aquí.",
  tooLarge: "ocupa {{size}}, y un archivo de flujo puede ocupar {{most}}.",
  notText: "la línea {{line}} no es texto UTF-8. Guarda el archivo como UTF-8, y descomprímelo si está comprimido.",
  unreadable: "el navegador no pudo leer el archivo.",
  atLine: "línea {{line}}: {{message}}",
};
