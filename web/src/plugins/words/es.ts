import type { Translation } from "../../i18n/words";
import type { en } from "./en";

export const es: Translation<typeof en> = {
  plugins: "Complementos",
  about: "Programas que añaden procesadores y servicios mientras el servidor funciona.",
  aboutFolder: "Un programa que pongas en {{folder}} añade sus procesadores y servicios, sin reiniciar.",
  plugin: "Complemento",
  components: "Componentes",
  usedBy: "Lo usan",
  "state.ready": "Listo",
  "state.running": "En marcha",
  "state.loading": "Cargando",
  "state.refused": "Rechazado",
  restarts_one: "Reiniciado {{number}} vez",
  restarts: "Reiniciado {{number}} veces",
  lastFault: "Último fallo: {{cause}}",
  earlierStays: "Sigue en uso su compilación anterior.",
  held: "Fijado a esta versión",
  more: "y {{number}} más",
  none: "No hay complementos",
  noneHelp:
    "«weir plugin new NAME» escribe un proyecto de partida. Cuando lo compiles en la carpeta de complementos, aparecerá aquí y en el cuadro de añadir.",
};
